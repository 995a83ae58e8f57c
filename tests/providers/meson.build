executable('convert-models', 'convert-models.c', dependencies: core)
