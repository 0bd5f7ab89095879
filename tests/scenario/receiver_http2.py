"""A receiver that speaks only HTTP/2. The steps of its script are status codes."""

from h2.config import H2Configuration
from h2.connection import H2Connection
from h2.events import DataReceived, RequestReceived, StreamEnded

import wire
from receiver import Receiver


class Http2Receiver(Receiver):
    protocols = ("h2",)

    def _converse(self, peer):
        session = H2Connection(H2Configuration(client_side=False, header_encoding="latin-1"))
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
                elif isinstance(event, StreamEnded):
                    status = self._record(requests.pop(event.stream_id))
                    session.send_headers(event.stream_id, [(":status", str(status))], True)
            peer.sendall(session.data_to_send())
