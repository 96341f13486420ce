"""The module's own process: it carries out the host's orders, and reports what goes wrong."""

from io import BufferedReader

from racklens._errors import EngineError, Error, NoAnswerError, UsageError

from .channel import Channel, Message
from .loading import Module, place_of

LOG_HINT = "RACKLENS_MODULE_LOG=/dev/stderr shows the traceback, and what the module prints"


def in_words(error: BaseException) -> dict[str, object]:
    if isinstance(error, Error):
        return {"message": str(error.message), "hint": str(error.hint or "")}
    import traceback

    traceback.print_exception(error)
    fact = " ".join(str(error.msg if isinstance(error, SyntaxError) else error).split())
    return {
        "message": type(error).__name__ + (f": {fact[:1000]}" if fact else ""),
        "hint": LOG_HINT,
    }


def report(error: BaseException, file: str, order: Message, line: int) -> dict[str, object]:
    """Only a panel may put the fault on its caller, who is then told of it."""
    is_panel = order.get("do") == "compute"
    status = (
        "usage"
        if is_panel and isinstance(error, UsageError)
        else "no_answer"
        if is_panel and isinstance(error, NoAnswerError)
        else "system"
        if isinstance(error, EngineError)
        else "input"
    )
    if isinstance(error, Error) and (error.file or order.get("do") in ("read", "write", "find")):
        # A source that refuses has a quarrel with the catalog or its data, not with its own code.
        file, line = str(error.file or ""), error.line or 0
    else:
        file, line = place_of(error) or (file, line)
    return {**in_words(error), "status": status, "file": file, "line": line}


def serve(stream: BufferedReader, file: str, text: str) -> None:
    channel = Channel(stream)
    order = channel.receive()
    try:
        module = Module(file, text)
    except BaseException as error:
        channel.send(error=report(error, file, {}, 0))
        return

    if order["do"] in ("describe", "compute"):
        from .analyses import Analysis as Role
    else:
        from .sources import Source as Role  # type: ignore[assignment]
    role = Role(channel, module)
    while True:
        try:
            getattr(role, order["do"])(order)
        except BaseException as error:
            line = module.line_of(order.get("panel", order["do"]))
            channel.send(error=report(error, file, order, line))
        order = channel.receive()
