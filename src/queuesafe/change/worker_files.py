"""Which files may declare production workers. The hook imports this on every commit."""

import re
from functools import cache

_SUFFIXES = (
    *("conf", "cfg", "ini", "service", "sh", "bash", "yml", "yaml", "toml", "tf", "hcl", "nomad"),
    *("cron", "config", "container", "dockerfile", "j2", "tpl", "tmpl", "template"),
)
_NAMES = ("procfile", "dockerfile", "containerfile", "crontab")
# Few JSON and JavaScript files start processes, so those are known by a word in their path.
_PLATFORMS = {"ecosystem", "pm2", "railway", "ecs", "taskdef", "definition", "dockerrun"}
_DEPLOYMENT = {
    *("docker", "deploy", "deployment", "bin", "scripts", "etc", "cron", "s6", "service", "services"),
    *("entrypoint", "start", "run", "worker", "workers", "queue", "supervisor", "platform", "fly"),
    *("k8s", "kubernetes"),
}
# A worker's command, or a variable that may name its queue or store.
_SIGNS = (b"queue:", b"horizon", b"QUEUE", b"REDIS_PREFIX")
# In a script or a Compose file, these may as well be another service's.
_SIGNS_AMONG_VARIABLES = (b"REDIS_DB", b"APP_NAME")
# Wherever one of these stands in a name, it is not production's.
_OTHER_ENVIRONMENTS = {
    *("dev", "develop", "development", "local", "devcontainer", "sail", "ddev", "lando", "gitpod", "herd"),
    *("homestead", "vagrant", "test", "testing", "tests", "e2e", "dusk", "cypress", "ci"),
    *("staging", "qa", "uat", "preprod"),
}
# These may also be what a worker works on, as in pdf-preview-worker.conf. So they count only by themselves,
# as in docs/ and compose.preview.yml, or beside the name of a tool, as in docker-compose-demo.yml.
_OTHER_PURPOSES = {
    *("override", "stage", "preview", "sandbox", "demo", "doc", "docs", "documentation", "examples"),
    *("samples", "stubs", "fixtures", "lang", "locales", "translations", "openapi", "swagger", "changelog"),
    *("github", "circleci", "travis", "husky", "lefthook", "styleci", "queuesafe", "lock", "commit"),
    *("solo", "mprocs", "taskfile"),
}
_TOOLS = {
    *("docker", "dockerfile", "compose", "values", "supervisord", "deploy", "run", "start", "setup", "seed"),
    *("fly", "vapor", "env", "pnpm", "pre", "config"),
}


def is_for_production(name: str) -> bool:
    """Whether the name of a file or an environment leaves that possible."""
    name = name.replace("usr/local/", "").replace(".github/docker/", "")
    parts = [set(words(part)) - _TOOLS for part in re.split("[/.]", name)]
    return not any(part & _OTHER_ENVIRONMENTS or (part and part <= _OTHER_PURPOSES) for part in parts)


def is_only_another_environment(name_words: set[str]) -> bool:
    """As `staging` and `worker-dev` are, and `dev-portal-worker` is not."""
    telling = name_words - {"laravel", "app", "queue", "worker", "workers", "horizon"}
    return bool(telling) and telling <= _OTHER_ENVIRONMENTS


def is_about_deployment(path: str) -> bool:
    return not _DEPLOYMENT.isdisjoint(words(path))


def words(name: str) -> list[str]:
    return re.sub("(?<=[a-z])(?=[A-Z])|[/._@-]", " ", name).lower().split()


@cache
def may_declare_workers(path: str) -> bool:
    """Of PHP files, only Horizon's settings are known by path. The others are checked as code."""
    name = path.rpartition("/")[2].lower()
    _, dot, suffix = name.rpartition(".")
    if suffix == "php":
        return path.endswith("config/horizon.php")
    if suffix in ("json", "js", "cjs"):
        fits = not _PLATFORMS.isdisjoint(words(path)) and "resources/" not in path
    elif name.startswith(".env"):
        fits = words(name) in (["env", "production"], ["env", "prod"])
    elif dot:
        fits = suffix in _SUFFIXES or (name.startswith(_NAMES) and suffix != "md")
    else:
        fits = name.startswith(_NAMES) or is_about_deployment(path)
    return fits and is_for_production(path)


def may_hold_a_worker(path: str, content: bytes) -> bool:
    """For a file that passes by its path. Most scripts and YAML files fail this, and need no closer look."""
    is_list = ".env." in path or path.endswith("fly.toml") or b"kind: ConfigMap" in content
    signs = (*_SIGNS, *_SIGNS_AMONG_VARIABLES) if is_list else _SIGNS
    return path.endswith("vapor.yml") or any(sign in content for sign in signs)
