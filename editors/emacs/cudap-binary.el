;;; cudap-binary.el --- Find the cudap binary  -*- lexical-binding: t -*-

;; SPDX-License-Identifier: MIT

;;; Commentary:

;; Both dap-cudap and dape-cudap use this library.

;;; Code:

(defconst cudap-binary--installed
  (expand-file-name "../../../bin"
                    (file-name-directory (file-truename (or load-file-name buffer-file-name))))
  "PREFIX/bin, if this library is in PREFIX/share/emacs/site-lisp.")

(defun cudap-binary-find (name)
  "Return the absolute name of the executable NAME, or nil if there is none.
A plain name is looked up in the variable `exec-path', then in the
tree where this library is installed."
  (let ((exec-path (append exec-path (list cudap-binary--installed))))
    (executable-find name)))

(provide 'cudap-binary)
;;; cudap-binary.el ends here
