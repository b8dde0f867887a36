from kbgraph.cli.app import main

main()
