"""Built-in classifiers, one module or folder for each family."""
