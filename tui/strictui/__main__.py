from strictui.cli.main import main

main()
