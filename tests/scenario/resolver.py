"""The only DNS server that a gateway under test knows. It gives out loopback addresses alone."""

import ipaddress
import socket
import struct
import threading

HEADER_SIZE = 12
RECORD_TYPES = {4: 1, 6: 28}  # A and AAAA, by IP version
ANSWER, NO_SUCH_NAME = 0x8180, 0x8183
NAME_OF_THE_QUESTION = 0xC000 | HEADER_SIZE


class Resolver:
    def __init__(self):
        self.asked = []
        self._records = {}
        self._ignored = set()
        self._socket = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
        self._socket.bind(("127.0.0.1", 0))
        self.address = "{}:{}".format(*self._socket.getsockname())
        self._thread = threading.Thread(target=self._serve)
        self._thread.start()

    def point(self, name, *addresses, ttl=3600):
        parsed = [ipaddress.ip_address(address) for address in addresses]
        assert all(address.is_loopback for address in parsed)
        self._records[name] = [(address, ttl) for address in parsed]

    def ignore(self, name):
        """Questions about this name get no reply at all."""
        self._ignored.add(name)

    def close(self):
        self._socket.sendto(b"", self._socket.getsockname())
        self._thread.join()
        self._socket.close()

    def _serve(self):
        while (packet := self._socket.recvfrom(4096))[0]:
            query, client = packet
            name, kind, question = _parse(query)
            self.asked.append(name)
            if name not in self._ignored:
                self._socket.sendto(query[:2] + self._answer(name, kind, question), client)

    def _answer(self, name, kind, question):
        records = [
            struct.pack("!HHHIH", NAME_OF_THE_QUESTION, kind, 1, ttl, len(address.packed))
            + address.packed
            for address, ttl in self._records.get(name, [])
            if RECORD_TYPES[address.version] == kind
        ]
        flags = ANSWER if name in self._records else NO_SUCH_NAME
        return struct.pack("!5H", flags, 1, len(records), 0, 0) + question + b"".join(records)


def _parse(query):
    labels, at = [], HEADER_SIZE
    while size := query[at]:
        labels.append(query[at + 1 : at + 1 + size].decode("latin-1").lower())
        at += 1 + size
    (kind,) = struct.unpack_from("!H", query, at + 1)
    return ".".join(labels), kind, query[HEADER_SIZE : at + 5]
