"""Answers the server's questions until it goes away. One thread, so numpy's import cannot hang on Windows."""

import gc
import logging
import pickle
import signal
from contextlib import suppress

from inktrace_lsp.stdio import claim_stdio


def main() -> None:
    questions, answers = claim_stdio()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the server decides when this process ends
    gc.disable()
    from inktrace_lsp.jobs import Explain, failed
    from inktrace_lsp.scoring.analysis import analyse, explain
    from inktrace_lsp.scoring.projects import Projects

    projects = Projects()
    gc.freeze()
    gc.enable()
    with suppress(EOFError, BrokenPipeError), answers:
        while True:
            question = pickle.load(questions)
            try:
                answer = explain(question, projects) if isinstance(question, Explain) else analyse(question, projects)
            except Exception as error:
                logging.exception("scoring failed")
                answer = () if isinstance(question, Explain) else failed(f"scoring failed: {error!r}")
            answers.write(pickle.dumps(answer))
            answers.flush()


if __name__ == "__main__":
    main()
