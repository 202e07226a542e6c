from queuesafe.commands.main import main

main()
