executable('print-snippet', 'print-snippet.c', dependencies: core)
