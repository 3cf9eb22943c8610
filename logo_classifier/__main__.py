from logo_classifier.cli import main

main()
