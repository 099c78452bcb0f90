from onomast.cli import main

main()
