"""Which files may declare workers, by their paths alone. The hook imports this on every commit."""


def may_declare_workers(path: str) -> bool:
    return path.endswith("config/horizon.php")
