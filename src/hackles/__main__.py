from hackles.cli import main

main()
