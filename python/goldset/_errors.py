"""The command's failures, as exceptions."""


class Error(Exception):
    """A command failed. The hint, if there is one, names the way out."""

    def __init__(self, message: str, hint: str = "") -> None:
        super().__init__(f"{message}\nhint: {hint}" if hint else message)
        self.message = message
        self.hint = hint


class BadInput(Error):
    """An argument, a file of the set or a system's definition is wrong: exit code 2."""


class Incomplete(Error):
    """The work stopped before there was an answer, as when a quota is spent: exit code 3."""


class Refused(Error):
    """A rule forbids it, such as one that protects held-out cases: exit code 4."""


class Interrupted(KeyboardInterrupt):
    """Ctrl-C stopped a command, which has kept its finished trials. Set.resume goes on with it."""


BY_EXIT_CODE: dict[int, type[Error]] = {2: BadInput, 3: Incomplete, 4: Refused}
