"""Loopback ports for servers that cannot choose their own."""

import socket

_holders = []


def reserve():
    """
    A port that refuses connections until a server with SO_REUSEADDR listens on it. It stays bound
    for as long as this process lives: a free one could be taken, before the server starts or
    while it restarts, as the local end of any connection on the machine.
    """
    holder = socket.socket()
    holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    holder.bind(("127.0.0.1", 0))
    _holders.append(holder)
    return holder.getsockname()[1]
