"""Who is behind a call from an agent's shell or through MCP."""

from pathlib import Path

from akm.changes.files import DISK, real
from akm.runtimes.definition import calling_runtimes, definitions
from akm.vault.audience import Listener
from akm.vault.instances import installed, listener_for


def agent_listener(
    served: str, client: str, claimed: str, *, shared: bool, by_mcp: bool
) -> Listener:
    """Goes by the best evidence there is.

    That is the instance for which an MCP server was `served`, then the `client` and the environment.
    What an agent has `claimed` counts only for a runtime that leaves no such mark.
    """
    unmarked = {name for name, each in definitions().items() if not each.shell_variable}
    names = [served] if served else calling_runtimes(client)
    if not names and claimed.partition(":")[0] in unmarked:
        names = [claimed]
    if not names:
        shared = shared or any(each.shared for each in installed() if each.runtime in unmarked)
    listener = listener_for(names, Path.cwd(), shared=shared)
    if by_mcp and _may_be_in_a_chat(listener):
        return listener._replace(in_group=True)
    return listener


def own_folders(runtime_name: str) -> list[Path]:
    """The folders of an assistant's own files. It may keep them in git, and they are no project."""
    from akm.runtimes.registry import all_runtimes

    definition = definitions().get(runtime_name)
    if definition is None or not definition.assistant:
        return []
    own = [runtime for runtime in all_runtimes() if runtime.name == runtime_name]
    return [real(runtime.entry_file(DISK).parent) for runtime in own]


def _may_be_in_a_chat(listener: Listener) -> bool:
    """One MCP server answers all of an instance's sessions, and is not told which one is asking."""
    from akm.runtimes.registry import all_runtimes

    labels = set(listener.instance.split("+"))
    labels -= {each.label for each in installed() if each.private}
    return any(r.label in labels and r.settings.serves_chats(DISK) for r in all_runtimes())
