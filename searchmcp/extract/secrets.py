"""Recognises files that hold keys or passwords, whose text must never be stored.

Both checks give the reason, or "". A marker alone proves nothing, since manuals and templates show
the same markers: there must be a real value with it.
"""

import csv
import re
from collections.abc import Sequence

# Raised when more is recognised, so that indexes check their stored text again.
VERSION = 1

_KEY = "it holds a private key"
_SETTINGS = "it is a settings file with passwords or tokens"
_STORE = "it is a store of keys or passwords"
_EXPORT = "it is a list of saved passwords"

_STORE_NAMES = frozenset((
    ".netrc", "_netrc", ".pgpass", "pgpass.conf", ".git-credentials", ".htpasswd", ".pypirc", ".s3cfg",
    ".vault-token", ".mylogin.cnf", "logins.json", "logins-backup.json", "key3.db", "key4.db", "signons.sqlite",
    "secring.gpg", "wallet.dat", "credentials.tfrc.json", "login data", "login data for account",
))  # fmt: skip
_STORE_EXTENSIONS = frozenset((
    "kdbx", "kdb", "p12", "pfx", "jks", "jceks", "keystore", "keychain", "keychain-db", "keyring", "kwl", "psafe3",
    "1pif", "1pux", "keytab",
))  # fmt: skip
_STORE_FOLDERS = re.compile(r"/(?:\.ssh|\.gnupg|\.password-store|[^/]*\.(?:opvault|agilekeychain))/")
_STORE_PATHS = ("/.aws/credentials", "/.docker/config.json", "/.kube/config", "/gh/hosts.yml", "/rclone/rclone.conf")
_KEY_NAME = re.compile(r"(?:id_(?:rsa|dsa|ecdsa|ed25519)(?:_sk)?|ssh_host_\w+_key)(?:\.(?:bak|old))?|.+\.ppk")
_TEMPLATE_ENDINGS = frozenset(("example", "sample", "template", "dist", "defaults", "schema"))

# How much of a document's start is searched for all but PEM keys, which are found anywhere.
_HEAD = 1 << 16
_LONGEST_KEY = 20_000
_PEM_START = re.compile(r"BEGIN (?:[A-Z0-9]+ ){0,2}PRIVATE KEY(?: BLOCK)?[ \-\u2013\u2014]+")
_BASE64_RUN = re.compile(r"[A-Za-z0-9+/]{20,}")
_OTHER_KEYS = re.compile(
    r"PuTTY-User-Key-File-\d(?s:.{,5000}?)Private-Lines: \d+\s+[\w+/]{40}"
    r"|AGE-SECRET-KEY-1[0-9A-Z]{58}"
    r"|BEGIN OpenVPN Static key V1-----\s+[0-9a-f]{32}"
    r"|PrivateKey ?= ?[\w+/]{43}="  # WireGuard
    r"|client-key-data: [\w+/]{100}"  # Kubernetes
    r"|<InverseQ>[\w+/]{40}"  # .NET
    r'|"kty"\s*:[^{}]{,2000}"d"\s*:\s*"[\w-]{42}|"d"\s*:\s*"[\w-]{42}[^{}]{,4000}"kty"\s*:'  # JSON Web Key
)
_OTHER_KEY_MARKS = ("PuTTY-", "AGE-SECRET", "OpenVPN Static", "PrivateKey", "client-key-data", "<InverseQ>", '"kty"')

# How files that programs write begin: with a comment, a bracket, an assignment or a login.
_MACHINE_START = re.compile(
    r"\s*(?:[#;{\[<]|//|AGE-|machine\s|\w+://|(?:export |set |\$env:)?[\w.-]{1,80} ?[=:]|client\s)"
)
_ASSIGNMENT = re.compile(r"(?:export |set |\$env:)?([\w./:@-]+?) *= *(.*)")
_SECRET_NAME = re.compile(
    r"(?:pass(?:word|wd|phrase)|(?<![a-z])(?:pass|pwd)|secret|token|(?:api|secret|access|private|app|master)_?key)$",
    re.I,
)
_LOGIN_URL = re.compile(r"\w+://[^\s:/@]*:([^\s/@]+)@\S+")
_NETRC = re.compile(r"^machine\s+\S+\s+login\s+\S+\s+password\s+(\S+)", re.MULTILINE)
_PLACEHOLDER = re.compile(
    r"\W*|(.)\1*|\d{1,4}|<.*>|\[.*\]|\{.*\}|%.*%|\$[{(].*|\$[A-Z_]+|.*(?:\.\.\.|\u2026|xxxx|\*\*\*).*"
    r"|(?:your|enter|insert|replace|put|add|some|my)[\W_].*|.*(?:[\W_]here|example|placeholder|redacted|change.?(?:me|it|this)).*"
    r"|(?:your|my)?(?:pass(?:word)?|secret|token|(?:api)?key)|true|false|yes|no|none|null|n/a|tbd|todo|string|required|optional",
    re.IGNORECASE,
)

# How many lines may stand above the names of the columns, and in how many characters those must come.
_TITLE_LINES, _TABLE_TOP = 3, 600
_PASSWORD_COLUMNS = frozenset(
    ("password", "loginpassword", "pwd", "secretaccesskey", "passwort", "kennwort", "motdepasse", "contraseña")
)
_ACCOUNT_COLUMNS = frozenset((
    "username", "loginusername", "user", "userid", "login", "loginname", "email", "url", "website", "accesskeyid",
    "benutzername",
))  # fmt: skip
_JSON_PASSWORD = re.compile(r'"password"\s*:\s*"([^"\n]+)"', re.IGNORECASE)
_JSON_SITE = re.compile(
    r'"(?:ur[il]s?|login_url|hostname|origin|website|domain)"\s*:\s*\[?\s*"(?:\w+://|[\w.-]+\.\w+")', re.I
)
_JSON_EXPORT = re.compile(
    r'"(?:encryptedPassword|passwordHistory|itemUsername|AUTHENTIFIANT)"\s*:\s*(?:[\["]|null)'
    r'|"designation"\s*:\s*"password"|"sensitive"\s*:\s*1,[^{}]*"type"\s*:\s*"password"'
)
_JSON_TOKEN = re.compile(r'"(?:refresh_token|client_secret|auth|SecretAccessKey)"\s*:\s*"([\w+/=.~-]{20,})"')
_API_DESCRIPTION = re.compile(r'"(?:openapi|swagger|\$schema|_postman_id|nbformat|cell_type|examples)"\s*:')
_XML_EXPORT = re.compile(r"<(?:KeePassFile|pwlist|passwordsafe|revelationdata|!DOCTYPE KEEPASSX_DATABASE)[\s>]")
_XML_PASSWORD = re.compile(r"<(?:password|pass|keyMaterial)(?: [^<>]*)?>([^<]+)</", re.IGNORECASE)
_XML_ACCOUNT = re.compile(r"<(?:user(?:name)?|login|SSID)>", re.IGNORECASE)


def by_name(path: str) -> str:
    """Why a file is withheld whatever it holds. `path` has forward slashes, and may lead into an archive."""
    path = "/" + path.lower()
    name = path.rpartition("/")[2]
    _, dot, extension = name.rpartition(".")
    if _KEY_NAME.fullmatch(name):
        return _KEY
    if (dot and extension == "env") or (name.startswith(".env.") and extension not in _TEMPLATE_ENDINGS):
        return "" if _TEMPLATE_ENDINGS.intersection(name.split(".")) else _SETTINGS
    if name in _STORE_NAMES or (dot and extension in _STORE_EXTENSIONS):
        return _STORE
    return _STORE if path.endswith(_STORE_PATHS) or _STORE_FOLDERS.search(path) else ""


def by_content(name: str, texts: Sequence[str]) -> str:
    """Why a document with this text, given in order in pieces of any size, is withheld.

    The text of XML has lost its tags, so XML should be checked in its raw form as well.
    """
    text = "\n".join(texts)
    if "PRIVATE KEY" in text and _has_pem_key(text):
        return _KEY
    if _is_password_table(text):
        return _EXPORT
    if text.startswith("KeePass") and "\nUserName\n" in text and "\nPassword\n" in text:
        return _EXPORT
    if not _MACHINE_START.match(text):
        return ""
    head = text[:_HEAD].lstrip()
    if any(mark in head for mark in _OTHER_KEY_MARKS) and _OTHER_KEYS.search(head):
        return _KEY
    if head.startswith("<"):
        return "" if name.lower().endswith((".md", ".markdown")) else _xml_reason(head)
    if head.startswith("{") or re.match(r"\[\s*\{", head):
        return _json_reason(head)
    return _settings_reason(head)


def _is_real(value: str) -> bool:
    return not _PLACEHOLDER.fullmatch(value.strip().strip("\"'")[:200])


def _has_pem_key(text: str) -> bool:
    """Line breaks may be escaped, quoted or gone, so only the runs of base64 are looked at."""
    for start in _PEM_START.finditer(text):
        body = re.split(r"END [A-Z]|BEGIN [A-Z]", text[start.end() : start.end() + _LONGEST_KEY], maxsplit=1)[0]
        encoded = "".join(_BASE64_RUN.findall(body))
        # An Ed25519 key takes 64 characters. Manuals show a line or two of a longer key, and then dots.
        least = 600 if "..." in body or "\u2026" in body else 60
        if len(encoded) >= least and len(set(encoded)) > 24 and _BASE64_RUN.search(body[:400]):
            return True
    return False


def _is_password_table(text: str) -> bool:
    if not _may_name_passwords(text[:_TABLE_TOP]):
        return False
    lines = [line for line in text[:_HEAD].replace("\0", "").splitlines() if line.strip()]
    headers = (at for at, line in enumerate(lines[: _TITLE_LINES + 1]) if _may_name_passwords(line))
    return any(_starts_password_table(lines[at:]) for at in headers)


def _may_name_passwords(text: str) -> bool:
    """A quick way out for nearly every document. Each of _PASSWORD_COLUMNS has one of these pieces."""
    text = text.lower()
    return "pass" in text or "pwd" in text or "secret" in text or "kennw" in text or "contrase" in text


def _starts_password_table(lines: list[str]) -> bool:
    rows = csv.reader(lines, delimiter=max("\t,;|", key=lines[0].count))
    columns = [re.sub(r"[\W_]", "", cell.lower()) for cell in next(rows)]
    at = next((at for at, column in enumerate(columns) if column in _PASSWORD_COLUMNS), None)
    if at is None or _ACCOUNT_COLUMNS.isdisjoint(columns):
        return False
    return any(len(row) > at and _is_real(row[at]) for row in rows)


def _xml_reason(head: str) -> str:
    has_logins = _XML_ACCOUNT.search(head) and any(map(_is_real, _XML_PASSWORD.findall(head)))
    return _EXPORT if has_logins or _XML_EXPORT.search(head[:500]) else ""


def _json_reason(head: str) -> str:
    if _API_DESCRIPTION.search(head):
        return ""
    if _JSON_EXPORT.search(head):
        return _EXPORT
    for password in _JSON_PASSWORD.finditer(head):
        # Translations have a "password" too, but no site beside it.
        if _is_real(password[1]) and _JSON_SITE.search(head, max(0, password.start() - 500), password.end() + 500):
            return _EXPORT
    return _STORE if any(map(_is_real, _JSON_TOKEN.findall(head))) else ""


def _settings_reason(head: str) -> str:
    lines = [line for line in map(str.strip, head[:8000].split("\n")) if line and line[0] not in "#;["]
    if lines and all(map(_LOGIN_URL.fullmatch, lines)) and any(map(_is_real, _LOGIN_URL.findall(head))):
        return _STORE
    if lines and lines[0].startswith("machine") and any(map(_is_real, _NETRC.findall(head))):
        return _STORE
    settings = [(match[1], match[2]) for line in lines if (match := _ASSIGNMENT.fullmatch(line))]
    is_settings_file = len(settings) >= 0.8 * len(lines)
    return _SETTINGS if is_settings_file and any(_is_secret_setting(*setting) for setting in settings) else ""


def _is_secret_setting(name: str, value: str) -> bool:
    value = value.partition(" #")[0].strip().strip("\"'")
    if login := _LOGIN_URL.fullmatch(value):
        return _is_real(login[1])
    if not _SECRET_NAME.search(name) or not _is_real(value) or value.endswith(")"):
        return False
    # Under a name in small letters, a plain word is more likely a translation or a variable.
    return name.isupper() or (" " not in value and any(map(str.isdigit, value)))
