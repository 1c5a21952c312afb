from akm.cli.main import main

main()
