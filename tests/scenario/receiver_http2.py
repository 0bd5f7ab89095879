"""
A receiver that speaks only HTTP/2. A step of its script is a status code, or a function that is
given the h2 connection and the stream's id.
"""

from h2.config import H2Configuration
from h2.connection import H2Connection
from h2.events import DataReceived, RequestReceived, StreamEnded, StreamReset

import wire
from receiver import Receiver


def answer(session, stream, status, headers=(), end=True):
    session.send_headers(stream, [(":status", str(status)), *headers], end_stream=end)


class Http2Receiver(Receiver):
    protocols = ("h2",)

    def __init__(self, *arguments, **options):
        self.resets = []  # the error codes that the sender gave
        super().__init__(*arguments, **options)

    def _converse(self, peer):
        lax = {"validate_outbound_headers": False, "normalize_outbound_headers": False}
        session = H2Connection(H2Configuration(client_side=False, header_encoding="latin-1", **lax))
        session.initiate_connection()
        requests = {}
        while data := peer.recv(65536):
            for event in session.receive_data(data):
                if isinstance(event, RequestReceived):
                    fields = dict(event.headers)
                    line = f"{fields[':method']} {fields[':path']} HTTP/2"
                    requests[event.stream_id] = wire.Message(line, event.headers)
                elif isinstance(event, DataReceived):
                    requests[event.stream_id].body += event.data
                    session.acknowledge_received_data(event.flow_controlled_length, event.stream_id)
                elif isinstance(event, StreamReset):
                    self.resets.append(event.error_code)
                elif isinstance(event, StreamEnded):
                    step = self._record(requests.pop(event.stream_id))
                    if callable(step):
                        step(session, event.stream_id)
                    else:
                        answer(session, event.stream_id, step)
            peer.sendall(session.data_to_send())
