"""`inktrace-lsp`: the language server, on standard input and output."""

import argparse
import gc

from inktrace_lsp.stdio import claim_stdio
from inktrace_lsp.worker import Worker


def main() -> int:
    parser = argparse.ArgumentParser("inktrace-lsp", description="The inktrace language server. An editor starts it.")
    parser.add_argument("--version", action="store_true", help="print the version and exit")
    parser.add_argument("--stdio", action="store_true", help="talk on standard input and output, as it always does")
    parser.add_argument("--untrusted", action="store_true", help="use only built-in models, whatever a project names")
    arguments = parser.parse_args()
    if arguments.version:
        from importlib.metadata import version

        print(f"inktrace-lsp {version('inktrace')}")
        return 0

    requests, replies = claim_stdio()
    # The worker loads the engine on another core while this process loads the protocol's types.
    with Worker() as worker:
        gc.disable()
        from inktrace_lsp.lazy_types import import_protocol_types

        import_protocol_types()
        from inktrace_lsp.server import make_server

        server = make_server(worker, trusted=not arguments.untrusted)
        gc.freeze()
        gc.enable()
        server.start_io(requests, replies)
    return 0
