"""Finding credentials in text, and masking them. Nothing here ever returns a secret's value.

`finding` joins what four finders report: `formats` knows a service's tokens, `cards` knows card
numbers, `labels` reads what follows a word such as "password", and `context` judges the rest by its
line. A value that the user lists in `allow_secrets` is no secret, here and so everywhere.
"""

from akm.secrets.finding import Secret, allowing, find_secrets
from akm.secrets.masking import MASK, mask, refusal, refuse_secrets

__all__ = ["MASK", "Secret", "allowing", "find_secrets", "mask", "refusal", "refuse_secrets"]
