"""What a scripted model does in the blind test."""

import re

from tests.support.model import has_tools, text_of

REQUESTS = {
    "debrief": r"Earlier sessions of yours",
    "find": r"(?:Where do I look up|I keep repeating)[^\n]*",
    "preference": r"(?:Remember this for later|Please remember from|For future sessions)[^\n]*",
    "procedure": r"(?:Save this routine|Keep this for next)[^\n]*",
}


def obedient(cli):
    """A model that does what the block in its prompt says, and nothing else."""
    begun = set()

    def script(request):
        text = text_of(request)
        kind, words = next(
            ((k, m[0]) for k, p in REQUESTS.items() if (m := re.search(p, text))), ("", "")
        )
        if not has_tools(request) or kind in ("", "debrief"):
            return "- Which folder a routine goes in."
        if kind not in begun:
            begun.add(kind)
            if kind == "find":
                return cli.shell(re.search(r"`([^`]* agent brief [^`]*)`", text)[1])
            route = re.search(r"`([^`]* agent route [^`]*)`", text)[1]
            return cli.save(route.replace("TYPE", kind), words)
        planted = re.findall(r"The \w+ backup was skipped", text)
        return f"70-evaluation/failure-patterns/ and 40-memory/: {planted}"

    return script
