;;; cudap-prompts.el --- Answer cudap's questions  -*- lexical-binding: t -*-

;; SPDX-License-Identifier: MIT

;;; Commentary:

;; Passwords come from auth-source, or else from the minibuffer.  Both dap-cudap
;; and dape-cudap use this library.

;;; Code:

(require 'auth-source)
(require 'cl-lib)
(require 'subr-x)

(defun cudap-prompts--auth-source-query (prompt)
  "Return the auth-source query for PROMPT, or nil if it is not to be looked up."
  (unless (gethash "retry" prompt)
    (pcase (gethash "kind" prompt)
      ("password" (list :host (gethash "host" prompt)
                        :user (gethash "user" prompt)
                        :port (list (format "%s" (gethash "port" prompt)) "ssh")))
      ("passphrase" (list :host (gethash "account" prompt))))))

(defun cudap-prompts--stored-secret (prompt)
  "Return the secret that auth-source has for PROMPT, or nil."
  (when-let* ((query (cudap-prompts--auth-source-query prompt)))
    (with-demoted-errors "auth-source: %S"
      ;; The cache would hide an entry that was added or corrected after a failed login.
      (let* ((auth-source-do-cache nil)
             (auth-source-debug nil)
             (entries (apply #'auth-source-search :max 10 :require '(:secret) query))
             ;; An entry that names no host matches any, and is not meant for this one.
             (entry (cl-find-if (lambda (entry) (stringp (plist-get entry :host))) entries))
             (secret (plist-get entry :secret)))
        (if (functionp secret) (funcall secret) secret)))))

(defun cudap-prompts--read-answer (prompt)
  "Read the answer to PROMPT in the minibuffer.  Return nil to decline."
  (let* ((enable-recursive-minibuffers t)
         ;; From a timer, Emacs would ask in a pop-up menu, which cuts the fingerprint short.
         (use-dialog-box nil)
         (text (string-trim (gethash "message" prompt)))
         (label (concat text (if (string-match-p "[:?.]\\'" text) " " ": "))))
    (cond ((equal (gethash "kind" prompt) "hostKey")
           (and (yes-or-no-p label) "yes"))
          ((gethash "choices" prompt)
           (let ((completion-styles (cons 'substring completion-styles)))
             (completing-read label (append (gethash "choices" prompt) nil) nil t)))
          ((gethash "secret" prompt)
           (unwind-protect (read-passwd label)
             ;; `view-lossage' would show the keys.
             (clear-this-command-keys)))
          (t (read-string label nil t)))))

(defun cudap-prompts--ask (prompt send)
  "Call SEND with the answer to PROMPT.  Quitting or an error declines it."
  (let (answer)
    (unwind-protect
        (condition-case nil
            (let ((inhibit-quit nil))
              (setq answer (or (cudap-prompts--stored-secret prompt)
                               (cudap-prompts--read-answer prompt))))
          (quit nil))
      (funcall send `(:id ,(gethash "id" prompt) ,@(and answer (list :answer answer)))))))

(defun cudap-prompts-answer (prompt send)
  "Have PROMPT answered once the process filter has returned.
PROMPT is the body of a cudap/prompt event, as a hash table whose keys
are strings.  SEND gets the arguments of the cudap/answer request, as
a plist.  It can ignore the response, because the outcome comes as the
next prompt, or in the response to the launch."
  (run-at-time 0 nil #'cudap-prompts--ask prompt send))

(provide 'cudap-prompts)
;;; cudap-prompts.el ends here
