;;; cudap-build.el --- List the errors of cudap's build  -*- lexical-binding: t -*-

;; SPDX-License-Identifier: MIT

;;; Commentary:

;; Keeps a build's messages about source lines in a compilation buffer, so that
;; `next-error' visits them.  Both dap-cudap and dape-cudap use this library.

;;; Code:

(require 'compile)

(defconst cudap-build--name "*cudap build*")

(defun cudap-build-clear ()
  "Forget the messages of the last build."
  (when-let* ((buffer (get-buffer cudap-build--name)))
    (quit-windows-on buffer)
    (kill-buffer buffer)))

(defun cudap-build--buffer ()
  "Return the buffer of the current build, which is made if need be."
  (or (get-buffer cudap-build--name)
      (with-current-buffer (get-buffer-create cudap-build--name)
        ;; `next-error' passes over a message on the first line.
        (insert "Messages from cudap's build\n\n")
        (compilation-mode)
        (goto-char (point-min))
        (setq next-error-last-buffer (current-buffer)))))

(defun cudap-build-add (text)
  "Add TEXT, a line of a build's output, and show the list if it has an error."
  (with-current-buffer (cudap-build--buffer)
    (let ((inhibit-read-only t)
          (start (point-max)))
      (save-excursion
        (goto-char start)
        (insert text)
        ;; This parses the line, and so counts the errors.
        (font-lock-ensure start (point-max))))
    (when (> compilation-num-errors-found 0)
      (display-buffer (current-buffer)))))

(provide 'cudap-build)
;;; cudap-build.el ends here
