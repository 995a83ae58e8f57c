executable('print-packages', 'print-packages.c', dependencies: core)
