"""The programs that trilemma is timed against."""
