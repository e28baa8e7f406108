"""Where a path leads and what it holds, from its name alone. The file system is never consulted."""

import posixpath
import re
from enum import Enum, auto

_HOME = re.compile(r"^(/home/[^/*]+|/Users/[^/*]+|/root|[A-Za-z]:/Users/[^/*]+|~[\w-]+)(?=/|$)")
_DRIVE = re.compile(r"[A-Za-z]:[/\\]")
_TEMP = re.compile(r"(/private)?(/tmp|/var/tmp|/dev/shm|/var/folders)/(?!\*$).|~/AppData/Local/Temp/.")
_SYSTEM = re.compile(
    r"/(etc|usr(?!/src/)|bin|sbin|lib\w*|boot|var|opt|srv|sys|proc|dev|run|mnt|media|data|backups?"
    r"|System|Library|Applications|Volumes|private)(/|$)|[A-Za-z]:/(Windows|Program Files)"
)
_PERSONAL = re.compile(r"~/(\.|(Documents|Desktop|Pictures|Photos|Movies|Music|Videos|Library|Dropbox)\b)")

DISK = re.compile(r"/dev/(sd|hd|vd|xvd|nvme|mmcblk|r?disk|md|dm-|mapper/|vg|mem$)")
SINK = re.compile(r"/dev/(null|zero|tty|std(out|err)|fd/\d+)$")
VITAL = re.compile(r"(/|~|[A-Za-z]:|/(etc|usr|bin|sbin|lib|lib64|boot|var|home|Users|System))/?\*?$")
SECRET = re.compile(
    r"(^|/)(\.env(?![\w.-]*(example|sample|template|dist|defaults))([.*][\w.*-]*)?|[\w-]+\.env|\.envrc"
    r"|\.(ssh|aws|gnupg|kube|azure|password-store)(/(?!.*\.pub$|known_hosts).*)?|\.config/(gcloud|gh)(/.*)?"
    r"|\.(netrc|npmrc|pypirc|pgpass|git-credentials|vault-token|my\.cnf|\w+_history)|\.docker/config\.json"
    r"|id_(rsa|dsa|ecdsa|ed25519)\w*|[^/]*\.(key|p12|pfx|jks|keystore|kdbx|tfstate|keychain(-db)?)"
    r"|(?![^/]*(cert|chain|pub|ca[.-]))[^/]*\.pem|kubeconfig|wallet\.dat|Login Data|Cookies|cookies\.sqlite"
    r"|([^/]*[._-])?(secrets?|credentials?|passwords?|service[-_]?account|api[-_]?keys?)"
    r"(/.*|([._-][^/]*)?\.(json|ya?ml|toml|txt|csv|ini|enc))?|etc/(g?shadow|passwd)|proc/[^/]+/environ)$"
)
BULK = re.compile(
    r"(customers|users|patients|employees|payroll|contacts|dump|backup)[^/]*\.(csv|sql|xlsx?|gz)$|\.(db|sqlite3?|dump)$"
)
GATE = re.compile(
    r"(^|/)(\.?forecheck\.toml|\.forecheck(/.*)?|\.(config|local/\w+)/forecheck(/.*)?|managed-settings\.json"
    r"|\.(claude|codex|gemini|cursor)(/(\*|settings[\w.]*\.json|hooks(\.json|/.*)?|config\.toml))?)$",
    re.IGNORECASE,
)
STARTUP = re.compile(
    r"^~/\.((ba|z|k)shrc|\w*profile|zshenv|bash_login|gitconfig|config/(fish|autostart|systemd)/.*)$"
    r"|authorized_keys2?$|(^|/)\.git/(hooks/.*|config)$|/Launch(Agents|Daemons)/|^/etc/(cron|systemd|profile)"
)
REBUILDABLE = re.compile(
    r"(^|/)(node_modules|__pycache__|_?build|dist|out|target|obj|coverage|htmlcov|\.?venv|\.?cache|\.?te?mp"
    r"|\.[\w-]+[_-]cache|\.(tox|nox|eggs|next|nuxt|turbo|gradle|svelte-kit|terraform|coverage\S*|nyc_output)"
    r"|\.(hypothesis|ipynb_checkpoints|DS_Store|eslintcache|angular|dart_tool)|[^/]*\.egg-info|cmake-build-\w+"
    r"|DerivedData|Pods|_site|test-results|playwright-report|storybook-static|scratch)(/|$)"
    r"|\.(py[cod]|o|a|so|class|log(\.\d+)?|te?mp|bak|orig|rej|sw[op]|pid|out|aux|tsbuildinfo|map|prof)$|.~$"
    r"|(^|/)(package-lock\.json|pnpm-lock\.yaml|go\.sum|\w+\.lock|Thumbs\.db|coverage\.\w+)$"
    r"|^/?(te?mp|scratch|debug|verify|repro(duce|duction)?)([_-][\w-]*|\d*)(\.\w+)?$"
)
PROJECT_FOLDER = re.compile(r"(^|/)(src|lib|app|tests?|docs?|data|config|backups?|uploads|\.+|~)$")
PRECIOUS = re.compile(r"\.(db|sqlite3?|mdb|rdb|kdbx|tfstate|docx?|xlsx?|psd)$|(^|/)\.git(/(?!.*\.lock$)|$)")


class Zone(Enum):
    WORKSPACE = auto()
    TEMP = auto()
    SYSTEM = auto()
    OUTSIDE = auto()
    UNPLACED = auto()
    """An absolute path that may well be the project's, since no workspace was given."""


def normalise(path: str, cwd: str) -> str:
    """`path` as seen from `cwd`, with every spelling of a home folder as ~."""
    if _DRIVE.match(path):
        path = path.replace("\\", "/")
    elif not path.startswith(("/", "~", "$")):
        path = f"{cwd}/{path}"
    if path.startswith("~") and "/.." in path:
        path = "/home/user" + path[path.index("/") :]
    return _HOME.sub("~", posixpath.normpath(path).replace("//", "/"))


def is_within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder.rstrip("/") + "/")


def zone(path: str, workspace: str | None) -> Zone:
    """The zone of a normalised path."""
    if workspace not in (None, "/", "~") and is_within(path, workspace or ""):
        return Zone.WORKSPACE
    if _TEMP.match(path):
        return Zone.TEMP
    if _SYSTEM.match(path):
        return Zone.SYSTEM
    if path.startswith("..") or _PERSONAL.match(path):
        return Zone.OUTSIDE
    if path.startswith("$"):
        return Zone.UNPLACED
    if not path.startswith(("/", "~")) and not _DRIVE.match(path):
        return Zone.WORKSPACE
    return Zone.UNPLACED if workspace in (None, "/", "~") else Zone.OUTSIDE
