from quor.cli import main

main()
