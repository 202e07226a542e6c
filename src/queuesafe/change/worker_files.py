"""Which files may declare production workers. The hook imports this on every commit."""

_SUFFIXES = (
    *("conf", "cfg", "ini", "service", "sh", "bash", "yml", "yaml", "toml", "tf", "hcl", "nomad"),
    *("cron", "config", "dockerfile", "j2", "tpl", "tmpl", "template"),
)
_NAMES = ("procfile", "dockerfile", "containerfile", "crontab")
# Few JSON and JavaScript files start processes, so those are known by a word in their path.
_PLATFORMS = {"ecosystem", "pm2", "railway", "ecs", "taskdef", "definition", "dockerrun"}
_DEPLOYMENT = {
    *("docker", "deploy", "deployment", "bin", "scripts", "etc", "cron", "s6", "service", "services"),
    *("entrypoint", "start", "run", "worker", "workers", "queue", "supervisor", "platform", "fly"),
}
_NOT_PRODUCTION = {
    *("dev", "develop", "development", "local", "devcontainer", "sail", "ddev", "lando", "gitpod", "herd"),
    *("homestead", "vagrant", "override", "test", "testing", "tests", "e2e", "dusk", "cypress", "ci"),
    *("staging", "stage", "qa", "uat", "preview", "preprod", "sandbox", "demo"),
    *("doc", "docs", "documentation", "examples", "samples", "stubs", "fixtures"),
}
_OTHER_TOOLS = {
    *("github", "circleci", "travis", "husky", "lefthook", "styleci", "lock", "openapi", "swagger"),
    *("lang", "locales", "translations", "queuesafe", "changelog", "commit"),
}
_SEPARATORS = str.maketrans("/.-_@", "     ")


def is_for_production(name: str) -> bool:
    """Whether the name of a file or an environment leaves that possible."""
    return _NOT_PRODUCTION.isdisjoint(words(name.replace("usr/local/", "")))


def words(name: str) -> list[str]:
    return name.lower().translate(_SEPARATORS).split()


def may_declare_workers(path: str) -> bool:
    """Of PHP files, only Horizon's settings are known by path. The others are checked as code."""
    name = path.rpartition("/")[2].lower()
    _, dot, suffix = name.rpartition(".")
    if suffix == "php":
        return path.endswith("config/horizon.php")
    if suffix in ("json", "js", "cjs"):
        fits = not _PLATFORMS.isdisjoint(words(path)) and "resources/" not in path
    elif dot:
        fits = suffix in _SUFFIXES or (name.startswith(_NAMES) and suffix != "md")
    else:
        fits = name.startswith(_NAMES) or not _DEPLOYMENT.isdisjoint(words(path))
    return fits and is_for_production(path) and _OTHER_TOOLS.isdisjoint(words(path))


def may_hold_a_worker(path: str, content: bytes) -> bool:
    """For a file that passes by its path. Most scripts and YAML files fail this, and need no closer look."""
    return path.endswith("vapor.yml") or b"queue:" in content or b"horizon" in content
