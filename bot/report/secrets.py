"""Masks what looks like a credential. GitHub masks known secrets in logs, and none in artifacts."""

import re

MASK = "***"

# Where a pattern can fail late, a look-behind lets it start only once in a word, which keeps it linear.
_TOKENS = re.compile(
    r"""
      -----BEGIN[A-Z0-9\ ]{0,40}PRIVATE\ KEY[A-Z\ ]{0,10}----- (?s:.*?) (?:-----END[A-Z0-9\ ]{0,60}-----|\Z)
    | (?<![A-Za-z])ghs_[\w-]+(?:\.[\w-]+)*
    | gh[pousr]_[A-Za-z0-9]{16}[\w-]*(?:\.[\w-]{8,})*
    | github_pat_\w{16,}
    | (?<![\w-])eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*
    | (?:AKIA|ASIA)[A-Z0-9]{16}
    | AIza[\w-]{30,}
    | \bya29\.[\w.-]{20,}
    | \b(?:glpat-|xox[abeprs]-|pypi-AgE|dckr_pat_|[rs]k_(?:live|test)_)[\w-]{10,}
    | \b(?:npm_|hf_|dop_v1_|sk-)[A-Za-z0-9]{30,}
    | \bsk-(?:ant|proj)-[\w-]{20,}
    """,
    re.VERBOSE | re.ASCII,
)
# These have no shape of their own, and are known by the label before them.
_LABELLED = re.compile(
    r"""
    (?P<scheme>://) (?=[\w.%+~-]*(?::[^\s/]*)?@)(?!git@) [^\s/]+(?=@)
    | (?P<label>
        [?&;](?:x-amz-|x-goog-)?
        (?:sig|signature|credential|security-token|(?:access_|private_|auth_)?token|jwt|api_?key)=
      | authorization["']?[:=]\ ?["']?(?:bearer|basic|token)\ +
      | (?:secret_?access_?key|AccountKey|SharedAccessKey|client_secret|_authToken)["']?\ ?[:=]\ ?["']?
      | hooks\.slack\.com/services/
    )
    [^\s&;"'`<>]{6,}
    """,
    re.VERBOSE | re.IGNORECASE,
)


def mask(text: str) -> str:
    return _LABELLED.sub(rf"\g<scheme>\g<label>{MASK}", _TOKENS.sub(MASK, text))
