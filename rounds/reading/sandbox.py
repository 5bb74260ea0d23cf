"""The process that runs a mapping. It is started as a script, and imports nothing of ours.

jq cannot be interrupted, and aborts when it runs out of memory, so it has to have a process of its own.
Requests and answers are written with `marshal`, on standard input and output.
"""

import faulthandler
import marshal
import re
import sys

MOST_MEMORY = 1 << 30
# These hide the environment. They also make `import` and `include` errors, as those must come first.
_PRELUDE = '{} as $ENV | def env: {}; def modulemeta: error("modules are not available"); '


def main() -> None:
    requests, answers = sys.stdin.buffer, sys.stdout.buffer
    sys.path[:], source, seconds, per_megabyte = marshal.load(requests)
    import jq

    if sys.platform != "win32":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_NOFILE, (0, 0))
        # macOS has no such limit.
        if sys.platform != "darwin":
            most = resource.getrlimit(resource.RLIMIT_AS)[1]
            resource.setrlimit(
                resource.RLIMIT_AS, (min(most, MOST_MEMORY) if most > 0 else MOST_MEMORY, most)
            )

    def answer(kind: str, content: str | list[str] | None) -> None:
        answers.write(marshal.dumps((kind, content)))
        answers.flush()

    faulthandler.dump_traceback_later(seconds + 10, exit=True)
    try:
        # Rounds leave jq as text, because its Python objects would round long numbers.
        program = jq.compile(f"{_PRELUDE}[({source}\n) | tojson]")
    except ValueError as error:
        first_line = str(error).partition("\n")[0].removeprefix("jq: error: ")
        answer("error", re.sub(r"at <top-level>, (line \d+).*", r"(\1)", first_line))
        return
    answer("ready", None)
    while True:
        faulthandler.cancel_dump_traceback_later()
        for record in marshal.load(requests):
            # This watchdog needs no help from Python, which does not run while jq does.
            faulthandler.dump_traceback_later(seconds + per_megabyte * len(record) / 1e6, exit=True)
            try:
                outputs = program.input_text(record).all()
            except ValueError as error:
                answer("error", str(error)[:500])
                continue
            if len(outputs) != 1 or not isinstance(outputs[0], list):
                answer("error", "halt")
            elif sum(map(len, outputs[0])) > (1 << 20) + 20 * len(record):
                answer("memory", None)
            else:
                answer("rounds", outputs[0])


if __name__ == "__main__":
    try:
        main()
    except EOFError:
        pass
    except MemoryError:
        sys.exit(2)
