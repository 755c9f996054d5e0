"""`verify lsp`: a language server. It needs the extra `lsp`.

`session` checks the open files in the background and knows nothing of the protocol. `notes` turns its answers into
stretches of text with messages and fixes. `server` speaks the protocol, through pygls.
"""
