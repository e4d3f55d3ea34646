" Vim takes this extension for a PostScript font, whose first line starts with %!.
autocmd BufRead,BufNewFile *.pfa if getline(1) !~# "^%!" | setlocal filetype=pfa commentstring=#\ %s | endif
