from queuesafe.commands.main import run

raise SystemExit(run())
