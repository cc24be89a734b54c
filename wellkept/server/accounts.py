"""Whether a connection over loopback comes from the account that runs this server."""

import os
import socket
import sys
from contextlib import suppress
from pathlib import Path

Address = tuple[str, int]


def is_own_account(caller: Address, server: Address) -> bool:
    """False also where the system does not say."""
    # On Linux, psutil would miss a process that may not be inspected, such as the user's own SSH tunnel.
    return (by_socket_table if sys.platform == "linux" else by_processes)(caller, server)


def by_socket_table(caller: Address, server: Address) -> bool:
    for table, size in (("tcp", 4), ("tcp6", 16)):
        wanted = f": {_as_listed(caller, size)} {_as_listed(server, size)} "
        with suppress(OSError), Path("/proc/net", table).open(encoding="ascii") as rows:
            if row := next((row for row in rows if wanted in row), None):
                owner, _, inode = row.split()[7:10]
                return inode != "0" and int(owner) == os.geteuid()  # A closed socket is listed as root's.
    return False


def by_processes(caller: Address, server: Address) -> bool:
    """Asks each of this account's processes, as macOS lists all connections to root alone."""
    import psutil

    own = psutil.Process().username()
    for process in reversed([*psutil.process_iter()]):  # A client is more often among the newer ones.
        with suppress(psutil.Error):
            for connection in process.net_connections("tcp") if process.username() == own else ():
                ends = [(end[0].removeprefix("::ffff:"), end[1]) for end in connection[3:5] if end]
                if ends == [caller, server]:
                    return True
    return False


def _as_listed(address: Address, size: int) -> str:
    """The kernel prints 32 bits at a time, in the machine's byte order. An IPv6 socket can reach IPv4."""
    host, port = address
    packed = socket.inet_pton(socket.AF_INET6, host if ":" in host else f"::ffff:{host}")
    if size == 4 and ":" not in host:
        packed = packed[-4:]
    words = (int.from_bytes(packed[at : at + 4], sys.byteorder) for at in range(0, len(packed), 4))
    return f"{''.join(f'{word:08X}' for word in words)}:{port:04X}"
