from korean_tok.cli import main

if __name__ == "__main__":
    main()
