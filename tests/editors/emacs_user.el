;;; Opens a file, waits for a finding, formats the file and saves it.  -*- lexical-binding: t -*-

(defun wait-for (what found)
  (with-timeout (60 (error "Gave up waiting for %s" what))
    (while (not (funcall found))
      (accept-process-output nil 0.05))))

(find-file "main.tf")
;; Eglot connects after the next command, and a batch run has none.
(run-hooks 'post-command-hook)
(wait-for "tfls" #'eglot-current-server)
(wait-for "a finding" (lambda () (flymake-start) (flymake-diagnostics)))
(princ (mapconcat #'flymake-diagnostic-text (flymake-diagnostics) "\n"))
(eglot-format-buffer)
(save-buffer)
(eglot-shutdown (eglot-current-server) nil 60)
