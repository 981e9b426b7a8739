"""The built-in methods, one a file. They register by entry point and import only what any plugin may."""
