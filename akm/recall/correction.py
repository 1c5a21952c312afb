"""Whether a prompt reads as something that should hold in later sessions too."""

import re

_LASTING = (
    r"(?i)\b(?:from now on|going forward|in (?:the )?future|next time|every time|i (?:already )?told you"
    r"|i prefer|remember (?:that|to)|stop \w+ing)\b|(?:^|[.!,] |please )(?:always|never|don't ever) (?!mind)\w"
    r"|앞으로는?|다음부터|이제부터|항상 |절대로? .{1,40}(?:마|말)|기억해|라고 했잖"
)


def reads_as_correction(prompt: str) -> bool:
    return re.search(_LASTING, prompt[:2000]) is not None
