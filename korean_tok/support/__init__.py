"""What every layer uses: errors, Hangul, options, atomic files, downloads and progress."""
