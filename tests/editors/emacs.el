;;; emacs.el --- Debug the example in a real Emacs with dap-mode  -*- lexical-binding: t -*-

;;; Commentary:

;; cudap-with-board [FLAGS] -- emacs --batch -l tests/editors/emacs.el
;;
;; Answers are typed into the real minibuffer.  The tests build on one another.

;;; Code:

(require 'package)

(load (expand-file-name "emacs-support" (file-name-directory load-file-name)) nil t)
(package-initialize)
(require 'dap-cudap)

(defconst cudap-test-name "saxpy on the board")
(defconst cudap-test-kernel
  (expand-file-name "../gpu/saxpy.cu" (file-name-directory load-file-name)))

(setq dap-cudap-program cudap-test-program
      dap-print-io t)

;;;; dap-mode

(defun cudap-test-output ()
  "Return what the current session's output buffer holds."
  (cudap-test-text (dap--debug-session-output-buffer (dap--cur-session))))

(defun cudap-test-start (name &rest replies)
  "Pick NAME in `dap-debug', and then give REPLIES."
  (when (get-buffer "*Warnings*")
    (kill-buffer "*Warnings*"))
  (find-file cudap-test-source)
  (setq cudap-test-replies (cons (cons "configuration" (concat name "\r")) replies))
  (let ((executing-kbd-macro t))
    (call-interactively #'dap-debug)))

(defun cudap-test-wait-for-line (line &optional file)
  "Wait until the session has stopped on LINE of FILE, and check that it is shown."
  (cudap-test-wait (eql line (map-elt (dap--debug-session-active-frame (dap--cur-session)) "line")))
  (should-not cudap-test-replies)
  (with-current-buffer (window-buffer)
    (should (equal buffer-file-name (or file cudap-test-source)))
    (should (= (line-number-at-pos (window-point)) line))))

(defun cudap-test-wait-for-end ()
  "Wait until cudap is gone."
  (let ((process (dap--debug-session-proc (dap--cur-session))))
    (cudap-test-wait (not (process-attributes (process-id process))))
    (cudap-test-wait (not (dap--session-running (dap--cur-session))))))

(defun cudap-test-stop ()
  "Stop debugging, and wait until cudap is gone."
  (dap-disconnect (dap--cur-session))
  (cudap-test-wait-for-end))

(defun cudap-test-wait-for-failure (text)
  "Wait until the launch has failed, and check that the warning has TEXT."
  (cudap-test-wait (get-buffer "*Warnings*"))
  (should (string-search text (cudap-test-text "*Warnings*")))
  (should-not cudap-test-replies)
  (cudap-test-wait-for-end))

(defun cudap-test-eval (expression)
  "Return what `dap-eval' shows for EXPRESSION."
  (let* ((shown nil)
         (watch (lambda (text &rest _) (setq shown text))))
    (advice-add 'dap-overlays--display-interactive-eval-result :after watch)
    (dap-eval expression)
    (cudap-test-wait shown)
    (advice-remove 'dap-overlays--display-interactive-eval-result watch)
    shown))

(defun cudap-test-variable (scope name)
  "Return the value of the variable NAME in the current frame's SCOPE."
  (cl-flet ((named (name list)
                   (seq-find (lambda (one) (equal (gethash "name" one) name)) list)))
    (let* ((session (dap--cur-session))
           (frame (gethash "id" (dap--debug-session-active-frame session)))
           (scopes (gethash "scopes" (dap-request session "scopes" :frameId frame)))
           (reference (gethash "variablesReference" (named scope scopes)))
           (body (dap-request session "variables" :variablesReference reference)))
      (gethash "value" (named name (gethash "variables" body))))))

;;;; The board

(defun cudap-test-ssh-setting (name)
  "Return the first word of the board's SSH setting NAME."
  (cl-loop for line in (process-lines "ssh" "-G" "-F" (getenv "CUDAP_TEST_SSH_CONFIG") "board")
           for (key value) = (split-string line)
           when (equal key name) return value))

(defun cudap-test-host-known-p ()
  "Return non-nil if the board's key is trusted."
  (> (or (file-attribute-size (file-attributes (cudap-test-ssh-setting "userknownhostsfile"))) 0)
     0))

(defun cudap-test-login-entry (secret)
  "Return an auth-source entry, as a plist, that has SECRET for the login."
  (if (equal cudap-test-login "password")
      (list 'machine "127.0.0.1" 'login "board" 'port (cudap-test-ssh-setting "port")
            'password secret)
    (list 'machine (cudap-test-ssh-setting "identityfile") 'password secret)))

(defun cudap-test-store (file text)
  "Make FILE, with TEXT in it, the only source of auth-source."
  (setq auth-sources (list (expand-file-name file cudap-test-home)))
  (write-region text nil (car auth-sources)))

;;;; The tests

(dap-mode 1)
(lsp-workspace-folders-add cudap-test-workspace)
(find-file cudap-test-source)
(forward-line (1- cudap-test-line))
(dap-breakpoint-add)
(goto-char (point-min))

(cudap-test "a configuration is put as cudap needs it, and the same on a restart"
  (let ((once (dap-cudap--populate '(:type "cudap" :request "attach" :cwd "/board"
                                           :sourceMap (:${workspaceFolder}/a "b")))))
    (should (equal (plist-get once :programCwd) "/board"))
    (should-not (plist-member once :cwd))
    (should (equal (plist-get once :sourceMap) `((,(concat cudap-test-workspace "/a") . "b"))))
    (should (equal (dap-cudap--populate once) once)))
  (let ((dap-cudap-program "/nowhere/cudap"))
    (should-error (dap-cudap--populate '(:type "cudap")) :type 'user-error)))

(cudap-test "a failed launch shows its cause and fix, and paths start in the workspace"
  (find-file (expand-file-name "build/other.cu" cudap-test-workspace))
  (dap-debug (list :type "cudap" :request "launch" :name "failure" :program "gone"))
  (cudap-test-wait-for-failure (expand-file-name "gone" cudap-test-workspace))
  (should (string-search "Build the program first" (cudap-test-text "*Warnings*"))))

(cudap-test "the template asks for the board and the program"
  (cudap-test-start "cudap: launch on a board" '("Board" . "\r") '("Program" . "saxpy.cu\r"))
  (should (equal (plist-get (dap--debug-session-launch-args (dap--cur-session)) :program)
                 cudap-test-source))
  (cudap-test-wait-for-failure "saxpy.cu"))

(unless (cudap-test-host-known-p)
  (cudap-test "C-g declines an unknown host key"
    (cudap-test-start cudap-test-name '("SHA256:" . "\C-g"))
    (cudap-test-wait-for-failure "cancelled")
    (should-not (cudap-test-host-known-p))))

(defun cudap-test-trust ()
  "Return the reply that trusts the board's key, in a list, if it will be needed."
  (unless (cudap-test-host-known-p) '(("SHA256:" . "yes\r"))))

(when cudap-test-secret
  (cudap-test "C-g declines the secret, and an auth-source entry for any host is not sent"
    (cudap-test-store "default" "default password another\n")
    (apply #'cudap-test-start cudap-test-name
           `(,@(cudap-test-trust) (,(concat "\\`" cudap-test-login) . "\C-g")))
    (cudap-test-wait-for-failure "failed"))

  (cudap-test "after a wrong secret from auth-source, the minibuffer asks until it is right"
    (cudap-test-store "stale" (mapconcat (apply-partially #'format "%s")
                                         (cudap-test-login-entry "stale") " "))
    (cudap-test-start cudap-test-name
                      (cons "the last one was" (concat "not-" cudap-test-secret "\r"))
                      (cons "the last one was" (concat cudap-test-secret "\r")))
    (cudap-test-wait-for-line cudap-test-line)
    (cudap-test-stop))

  ;; The netrc format cannot hold a secret with both kinds of quote.
  (cudap-test-store "right.json"
                    (json-encode (vector (map-into (cudap-test-login-entry cudap-test-secret)
                                                   'alist)))))

(cudap-test "launch.json runs to the breakpoint with no secret typed, and shows a local"
  (apply #'cudap-test-start cudap-test-name (cudap-test-trust))
  (cudap-test-wait-for-line cudap-test-line)
  (should (equal (cudap-test-variable "Locals" "job") "{count = 32, scale = 2.5}")))

(cudap-test "the lost step ends on the next line, and says so"
  (dap-next (dap--cur-session))
  (cudap-test-wait-for-line (1+ cudap-test-line))
  (should (get-buffer-window (dap--debug-session-output-buffer (dap--cur-session))))
  (should (string-search "Resumed a stray stop" (cudap-test-output))))

(cudap-test "dap-eval calls a function"
  (should (equal (cudap-test-eval "(int) abs(-7)") "7")))

(cudap-test "dap-disconnect ends cudap"
  (cudap-test-stop))

(cudap-test "a session of another type keeps dap-mode's ways"
  (dap-register-debug-provider "other" #'dap-cudap--populate)
  (find-file cudap-test-source)
  (dap-debug (plist-put (cdar (dap-launch-find-parse-launch-json)) :type "other"))
  (cudap-test-wait-for-line cudap-test-line)
  (should-not (equal (cudap-test-eval "(int) abs(-7)") "7"))
  (dap-next (dap--cur-session))
  (cudap-test-wait-for-line (1+ cudap-test-line))
  (should-not (string-search "Resumed" (cudap-test-output)))
  (cudap-test-stop))

(cudap-test "attach offers the processes"
  (let* ((sleeper (start-process "sleeper" nil "sleep" "86399"))
         (keys (format "%d\C-q /\t\r" (process-id sleeper))))
    (dap-breakpoint-delete-all)
    (setq cudap-test-replies `(("process to attach" . ,keys)))
    (dap-debug (list :type "cudap" :request "attach" :name "attach" :debuggerPath "gdb"
                     :stopAtEntry t))
    (cudap-test-wait (not (map-empty-p (dap--debug-session-thread-stack-frames (dap--cur-session)))))
    ;; dap-mode raises an error for a request that the end cancels.
    (cudap-test-wait (map-empty-p (dap--debug-session-response-handlers (dap--cur-session))))
    (cudap-test-stop)
    (should (eq (process-status sleeper) 'run))
    (delete-process sleeper)))

(cudap-test "dap-cudap-doctor logs in from a terminal, and shows the checklist"
  (find-file cudap-test-source)
  (call-interactively #'dap-cudap-doctor)
  (when cudap-test-secret
    (cudap-test-wait (string-match-p (concat cudap-test-login " of ") (buffer-string)))
    (execute-kbd-macro (vconcat cudap-test-secret "\r")))
  (cudap-test-wait (not (get-buffer-process "*cudap doctor*")))
  (should (string-match-p "Logged in to\\(.\\|\n\\)*has GPU code for" (cudap-test-text "*cudap doctor*"))))

;; The login makes no difference to these, so one run has them.
(unless (equal cudap-test-login "password")
  (cudap-test "a breakpoint stops a live kernel, which steps and changes its focus"
    (find-file cudap-test-source)
    (goto-char (point-min))
    (forward-line (1- cudap-test-kernel-line))
    (dap-breakpoint-add)
    (cudap-test-start cudap-test-name)
    (cudap-test-wait-for-line cudap-test-kernel-line)
    (dap-next (dap--cur-session))
    (cudap-test-wait-for-line (1+ cudap-test-kernel-line))
    (should (equal (cudap-test-variable "Locals" "scaled") "0"))
    (let ((before (dap--debug-session-active-frame (dap--cur-session))))
      (dap-cudap-focus "thread 5")
      (cudap-test-wait (not (memq (dap--debug-session-active-frame (dap--cur-session))
                                  (list nil before)))))
    (dap-ui-locals)
    (dap-ui-locals--refresh)
    (should (string-match-p "scaled: 12.5\\(.\\|\n\\)*Warp\\(.\\|\n\\)*scaled: 0, 2.5, 5"
                            (cudap-test-text dap-ui--locals-buffer)))
    (kill-buffer dap-ui--locals-buffer)
    (dap-breakpoint-delete-all)
    (dap-continue (dap--cur-session) (dap--debug-session-thread-id (dap--cur-session)))
    (cudap-test-wait-for-end)
    (should (string-search "y[3] = 10.5" (cudap-test-output))))

  (cudap-test "next-error visits an error of the build on the board"
    (kill-buffer (get-buffer-create "*Warnings*"))
    (dap-debug `(:type "cudap" :request "launch" :name "build" ,@(cudap-test-broken-build)))
    (cudap-test-wait-for-failure "missing")
    (cudap-test-check-build-errors))

  (cudap-test "a GPU dump shows the faulting thread, and its scopes"
    (find-file cudap-test-source)
    (dap-debug (list :type "cudap" :request "attach" :name "dump" :board "board"
                     :sshConfig (getenv "CUDAP_TEST_SSH_CONFIG")
                     :gpuCoreFile (getenv "CUDAP_TEST_GPU_DUMP")))
    (cudap-test-wait-for-line 22 cudap-test-kernel)
    (should-not (get-buffer "*cudap build*"))
    (should (equal (cudap-test-variable "Locals" "out") "0xdead0000"))
    (should (equal (cudap-test-variable "Built-ins" "threadIdx") "{x = 5, y = 0, z = 0}")))

  (cudap-test "dap-switch-thread offers the groups of GPU threads"
    (let* ((session (dap--cur-session))
           (threads (gethash "threads" (dap-request session "threads")))
           (group (seq-find (lambda (thread) (string-search "48 threads" (gethash "name" thread)))
                            threads)))
      (cl-letf (((symbol-function 'completing-read)
                 (lambda (_ labels &rest _) (car (member (dap--thread-label session group) labels)))))
        (dap-switch-thread)
        (cudap-test-wait-for-line 11 cudap-test-kernel)))
    (should (equal (cudap-test-variable "Built-ins" "threadIdx") "{x = 32, y = 0, z = 0}")))

  (cudap-test "dap-cudap-focus shows the new thread even so, and explains a failure"
    (setq cudap-test-replies '(("GPU focus" . "block 1 thread 3\r")))
    (let ((executing-kbd-macro t))
      (call-interactively #'dap-cudap-focus))
    (cudap-test-wait-for-line 22 cudap-test-kernel)
    (should (equal (cudap-test-variable "Locals" "i") "67"))
    (let ((dap-print-io nil))
      (dap-cudap-focus "block 7")
      (cudap-test-wait (string-search "Invalid coordinates" (cudap-test-text "*Messages*"))))
    (should-not (string-search "No message handler" (cudap-test-text "*Messages*")))
    (cudap-test-stop)))

(when cudap-test-secret
  (cudap-test "the secret is in no buffer or history"
    (should (string-search "cudap/prompt" (cudap-test-text "*Messages*")))
    (cudap-test-check-secret-is-nowhere)))

;;; emacs.el ends here
