;;; dape-cudap.el --- Debug CUDA programs on a Jetson with dape  -*- lexical-binding: t -*-

;; Package-Requires: ((emacs "29.1") (dape "0.24"))
;; Keywords: tools, c
;; SPDX-License-Identifier: MIT

;;; Commentary:

;; Adds the configuration `cudap' to dape:
;;
;;   (require 'dape-cudap)
;;
;; Then give `dape' the launch attributes:
;;
;;   cudap :board "nvidia@orin.local" :program "build/app"

;;; Code:

(require 'cl-lib)
(require 'cudap-binary)
(require 'cudap-build)
(require 'cudap-prompts)
(require 'dape)

(defconst dape-cudap--timeout (* 24 60 60)
  "The seconds that a request to cudap may take.
A launch includes questions, a build and an upload, and a kernel can
make other requests slow.  cudap has time limits of its own.")

(defun dape-cudap--find-program (config)
  "Return the absolute name of the cudap binary that CONFIG names."
  (let ((name (dape-config-get config 'command)))
    (or (cudap-binary-find name)
        (user-error "Cannot find %s: install cudap, or give its path as `command'" name))))

(defun dape-cudap--prepare (config)
  "Return CONFIG with the absolute name of cudap, which need not be on the path."
  (plist-put config 'command (dape-cudap--find-program config)))

(defun dape-cudap--connection-p (connection)
  "Return non-nil if CONNECTION is one to cudap."
  (and connection (equal (plist-get (dape--config connection) :type) "cudap")))

(defun dape-cudap--request (original connection command &rest arguments)
  "Have ORIGINAL send COMMAND with ARGUMENTS over CONNECTION.
dape would end a launch after 10 s.  It keeps its limit for the requests
that end a session, so that the user can always quit."
  (let* ((name (string-remove-prefix ":" (format "%s" command)))
         (ours (dape-cudap--connection-p connection))
         (dape-request-timeout (if (and ours (not (member name '("terminate" "disconnect"))))
                                   dape-cudap--timeout
                                 dape-request-timeout)))
    (when (and ours (member name '("launch" "restart"))
               (not (plist-get (dape--config connection) :parentSession)))
      (cudap-build-clear))
    (apply original connection command arguments)))

(cl-defmethod dape-handle-event :after (connection (_event (eql 'output)) body)
  "If BODY from CONNECTION is a build's message about a line, list it."
  (when (and (dape-cudap--connection-p connection) (plist-get body :source))
    (cudap-build-add (plist-get body :output))))

(cl-defmethod dape-handle-request :before (connection (_command (eql 'startDebugging)) _arguments)
  "Keep the buffer of CONNECTION's errors from its new child.
dape gives that buffer one name for all, and Emacs would ask to kill it."
  (when-let* (((dape-cudap--connection-p connection))
              (buffer (get-buffer " *dape-connection stderr*")))
    (with-current-buffer buffer
      (rename-buffer " *cudap stderr*" t))))

(cl-defmethod dape-handle-event (connection (_event (eql 'cudap/prompt)) body)
  "Have the prompt in BODY answered over CONNECTION."
  (let ((prompt (make-hash-table :test #'equal)))
    (cl-loop for (key value) on body by #'cddr
             unless (eq value :json-false)
             do (puthash (substring (symbol-name key) 1) value prompt))
    (cudap-prompts-answer
     prompt
     (lambda (arguments)
       (when (jsonrpc-running-p connection)
         ;; With `dape-debug', this hook would log the answer.
         (let ((jsonrpc-event-hook nil))
           (dape-request connection :cudap/answer arguments #'ignore)))))))

(setf (alist-get 'cudap dape-configs)
      '( modes (c-mode c-ts-mode c++-mode c++-ts-mode cuda-mode cuda-ts-mode)
         ensure dape-cudap--find-program
         fn dape-cudap--prepare
         command "cudap"
         command-cwd dape-command-cwd
         :type "cudap"
         :request "launch"
         :prompts t))
;; Emacs has no mode for CUDA, and dape sets breakpoints only in a programming mode.  The entry goes
;; last, so that a mode which the user has installed wins.
(add-to-list 'auto-mode-alist '("\\.cuh?\\'" . c++-mode) t)
(advice-add 'dape-request :around #'dape-cudap--request)

(provide 'dape-cudap)
;;; dape-cudap.el ends here
