;;; dap-cudap.el --- Debug CUDA programs on a Jetson with dap-mode  -*- lexical-binding: t -*-

;; Package-Requires: ((emacs "28.1") (dap-mode "0.7"))
;; Keywords: tools, c
;; SPDX-License-Identifier: MIT

;;; Commentary:

;; Lets dap-mode run configurations of type "cudap":
;;
;;   (require 'dap-cudap)
;;
;; Then `dap-debug' offers those of the project's .vscode/launch.json, and a
;; template that asks for the board and the program.  Passwords come from
;; auth-source, or else from the minibuffer.  `dap-cudap-focus' moves the GPU
;; focus, and `dap-cudap-doctor' checks the board and the program.  `next-error'
;; visits the errors of a build.

;;; Code:

(require 'cl-lib)
(require 'cudap-binary)
(require 'cudap-build)
(require 'cudap-prompts)
(require 'dap-launch)
(require 'dap-mode)
;; dap-mode needs it for exception filters, but does not load it.
(require 'dap-ui)
(require 'map)
(require 'subr-x)
(require 'term)

(defgroup dap-cudap nil
  "Debug CUDA programs on a Jetson with cudap."
  :group 'dap-mode)

(defcustom dap-cudap-program "cudap"
  "The cudap binary: a file name, or a name to look up.
A name is looked up in the variable `exec-path', then in the tree
where this library is installed."
  :type 'string)

;;;; Launch configurations

(defun dap-cudap--find-program ()
  "Return the absolute name of the cudap binary."
  (or (cudap-binary-find dap-cudap-program)
      (user-error "Cannot find %s: install cudap, or set `dap-cudap-program'" dap-cudap-program)))

(defun dap-cudap--expand-keys (object)
  "Return the JSON OBJECT as an alist, with the variables in its keys expanded."
  (map-apply (lambda (key value)
               (let ((text (if (keywordp key) (substring (symbol-name key) 1) (format "%s" key))))
                 (cons (plist-get (dap-variables-expand-in-launch-configuration (list :key text))
                                  :key)
                       value)))
             object))

(defun dap-cudap--start-in-workspace (_configuration)
  "Start cudap in the workspace, so that relative paths are as in other editors."
  ;; dap-mode has let-bound `default-directory' around the start, so this changes no buffer.
  (when-let* ((root (lsp-workspace-root)))
    (setq default-directory (file-name-as-directory root))))

(defun dap-cudap--populate (configuration)
  "Return CONFIGURATION as dap-mode and cudap need it.
A restart passes the result through here again."
  (let ((result (copy-sequence configuration)))
    (cl-macrolet ((attribute (name) `(cl-getf result ,name)))
      (when (eq (attribute :board) :ask)
        (setf (attribute :board) (read-string "Board ([user@]host, or empty for this machine): "))
        (when (string-empty-p (attribute :board))
          (cl-remf result :board)))
      (when (eq (attribute :program) :ask)
        (setf (attribute :program) (expand-file-name (read-file-name "Program: " nil nil t))))
      ;; dap-mode would give the program's folder and environment to cudap, on this machine.
      (when (and (attribute :cwd) (not (attribute :programCwd)))
        (setf (attribute :programCwd) (attribute :cwd)))
      (cl-remf result :cwd)
      (when (attribute :environment)
        (cl-remf result :environment-variables))
      (when (consp (attribute :sourceMap))
        (setf (attribute :sourceMap) (dap-cudap--expand-keys (attribute :sourceMap))))
      (unless (attribute :prompts)
        (setf (attribute :prompts) t))
      (unless (attribute :startup-function)
        (setf (attribute :startup-function) #'dap-cudap--start-in-workspace))
      (setf (attribute :dap-server-path) (list (dap-cudap--find-program))))
    result))

;;;; Prompts

(cl-defmethod dap-handle-event ((_event (eql 'cudap/prompt)) session prompt)
  "Have PROMPT of SESSION answered."
  (cudap-prompts-answer
   prompt
   (lambda (arguments)
     (when (dap--session-running session)
       (let ((dap-print-io nil))
         (dap--send-message (dap--make-request "cudap/answer" arguments) #'ignore session))))))

;;;; Sessions

(defun dap-cudap--session-p (session)
  "Return non-nil if SESSION is one of cudap's."
  (and session (equal (plist-get (dap--debug-session-launch-args session) :type) "cudap")))

(defun dap-cudap--filter-with-notices (filter &rest arguments)
  "Call dap-mode's process FILTER on ARGUMENTS, letting console output through."
  (let ((dap-output-buffer-filter (and dap-output-buffer-filter
                                       (cons "console" dap-output-buffer-filter))))
    (apply filter arguments)))

(defun dap-cudap--note-build-message (session event)
  "If EVENT of SESSION is a build's message about a line, list it."
  (when (and (dap-cudap--session-p session)
             (equal (gethash "event" event) "output")
             (map-nested-elt event '("body" "source")))
    (cudap-build-add (map-nested-elt event '("body" "output")))))

(defun dap-cudap--begin-session (session)
  "If SESSION is one of cudap's, forget the last build, and show its notices."
  (when (dap-cudap--session-p session)
    (unless (plist-get (dap--debug-session-launch-args session) :parentSession)
      (cudap-build-clear))
    (add-function :around (process-filter (dap--debug-session-proc session))
                  #'dap-cudap--filter-with-notices)))

(defun dap-cudap--eval (original expression)
  "Evaluate EXPRESSION so that it may call functions, or pass it to ORIGINAL.
`dap-eval' uses the hover context, in which cudap calls no function."
  (if-let* ((session (dap--cur-session))
            ((dap-cudap--session-p session))
            (frame (dap--debug-session-active-frame session)))
      (let ((show (lambda (text) (dap-overlays--display-interactive-eval-result text (point)))))
        (dap--send-message
         (dap--make-request
          "evaluate" (list :expression expression :frameId (gethash "id" frame) :context "repl"))
         (dap--resp-handler
          (lambda (response) (funcall show (map-nested-elt response '("body" "result"))))
          show)
         session))
    (funcall original expression)))

;;;; The GPU

(defvar dap-cudap-focus-history nil
  "The coordinates that `dap-cudap-focus' was given.")

(defun dap-cudap-focus (coordinates)
  "Move the GPU focus to COORDINATES, such as \"block 1 thread 3\".
They are as for cuda-gdb's command \"cuda\"."
  (interactive
   (list (read-string "GPU focus (such as block 1 thread 3): " nil 'dap-cudap-focus-history)))
  (let* ((session (dap--cur-active-session-or-die))
         (frame (dap--debug-session-active-frame session)))
    (unless (dap-cudap--session-p session)
      (user-error "This session is not one of cudap's"))
    (dap--send-message
     (dap--make-request "evaluate"
                        (append (list :expression (concat "cuda " coordinates) :context "repl")
                                (and frame (list :frameId (gethash "id" frame)))))
     ;; cudap reports the move as a stop, so only a failure is left to show.
     (dap--resp-handler nil (lambda (text) (message "%s" text)))
     session)))

(cl-defmethod dap-handle-event ((_event (eql 'changedCudaFocus)) _session _body)
  "Do nothing: the focus is the first entry in the list of threads."
  nil)

(defun dap-cudap--select-thread (original session thread-id &optional force)
  "Call ORIGINAL on SESSION and THREAD-ID, with FORCE set for cudap.
dap-mode would not follow the focus once the user has switched threads."
  (funcall original session thread-id (or force (dap-cudap--session-p session))))

;;;; Doctor

(defun dap-cudap--read-doctor-arguments ()
  "Ask what `dap-cudap-doctor' is to check, where there is a choice."
  (let ((names (cl-loop for (name . configuration)
                        ;; If dap-mode cannot read the file, cudap does, or says why not.
                        in (ignore-errors (dap-launch-find-parse-launch-json))
                        when (equal (plist-get configuration :type) "cudap") collect name)))
    (cond (current-prefix-arg
           (split-string-shell-command (read-string "cudap doctor (BOARD [PROGRAM]): ")))
          (names
           (list (concat "--config=" (expand-file-name (dap-launch-find-launch-json)))
                 (concat "--name=" (if (cdr names)
                                       (completing-read "Configuration to check: " names nil t)
                                     (car names))))))))

(defun dap-cudap-doctor (&rest arguments)
  "Run \"cudap doctor\" on ARGUMENTS in a terminal, which can ask for passwords.
Interactively, check a configuration of launch.json, or with a prefix
argument ask for a board and a program."
  (interactive (dap-cudap--read-doctor-arguments))
  (let ((program (dap-cudap--find-program))
        (root (file-name-as-directory (or (lsp-workspace-root) default-directory))))
    (pop-to-buffer "*cudap doctor*")
    (let ((inhibit-read-only t))
      (erase-buffer))
    (term-mode)
    (setq default-directory root)
    (term-exec (current-buffer) "cudap doctor" program nil (cons "doctor" arguments))
    (term-char-mode)))

;;;; Registration

;; Debian 12's lsp-treemacs reads this option, which its treemacs lacks.  Without it, none of
;; dap-mode's windows of variables and threads can open.
(unless (boundp 'treemacs-text-scale)
  (set-default 'treemacs-text-scale nil))

(dap-register-debug-provider "cudap" #'dap-cudap--populate)
(dap-register-debug-template "cudap: launch on a board"
                             (list :type "cudap" :request "launch" :board :ask :program :ask))
(add-hook 'dap-session-created-hook #'dap-cudap--begin-session)
(advice-add 'dap--on-event :after #'dap-cudap--note-build-message)
(advice-add 'dap-eval :around #'dap-cudap--eval)
(advice-add 'dap--select-thread-id :around #'dap-cudap--select-thread)

(provide 'dap-cudap)
;;; dap-cudap.el ends here
