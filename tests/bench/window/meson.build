executable('traced-window', 'traced-window.c', 'driver.c', dependencies: ui)
executable('empty-window', 'empty-window.c', dependencies: dependency('libadwaita-1'))
