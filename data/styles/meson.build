# GtkSourceView 5.6 reads schemes only from files. The copies are for a Skerry that runs from its build folder.
foreach scheme : ['skerry.xml', 'skerry-dark.xml']
  configure_file(input: scheme, output: scheme, copy: true, install_dir: datadir / 'skerry' / 'styles')
endforeach
