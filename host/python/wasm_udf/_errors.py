"""The exceptions. The native module raises them by name."""


class Error(Exception):
    """The base of every exception that this package raises."""

    plugin: str | None = None
    """The plugin's name, where known."""
    function: str | None = None
    """The function's name, where known."""
    row: int | None = None
    """The position of the row at fault, from 0, where known."""


class InvalidPluginError(Error):
    """The file cannot be read, is no plugin, or is not the one that `sha256` pins."""


class UnknownFunctionError(Error, AttributeError, LookupError):
    """The plugin has no function of that name."""


class NameClashError(Error):
    """The engine has a function of that name already. Pass `prefix`."""


class ArgumentError(Error, TypeError):
    """The arguments suit no overload."""


class ConversionError(Error, ValueError):
    """A value does not fit the type that it must take."""


class SideFileError(Error):
    """A side file cannot be read, or is not among `files`."""


class SettingError(Error, ValueError):
    """A keyword of `load` has a wrong name or value."""


class EngineError(Error):
    """The engine, as it is set up, cannot do what was asked."""


class FunctionError(Error):
    """The function returned an error."""


class PanicError(Error):
    """The function panicked."""


class TrapError(Error):
    """The plugin did something that WebAssembly or the sandbox forbids."""


class InvalidOutputError(Error):
    """The plugin returned something that breaks the contract."""


class LimitError(Error):
    """A limit was reached. The message names its keyword."""

    limit: float | None = None
    """The seconds or bytes allowed."""


class TimeLimitError(LimitError):
    """One call into the plugin took longer than `timeout`."""


class MemoryLimitError(LimitError):
    """The plugin wanted more than `memory`, or all plugins more than `total_memory`."""


class SizeLimitError(LimitError):
    """A file, value or result is too large."""
