;;; emacs-support.el --- What the tests with dap-mode and dape share  -*- lexical-binding: t -*-

;;; Code:

(require 'ert)

(defconst cudap-test-home (file-name-as-directory (make-temp-file "cudap-emacs" t)))
(add-hook 'kill-emacs-hook (lambda () (delete-directory cudap-test-home t)))
(setq user-emacs-directory cudap-test-home)
(add-to-list 'load-path
             (expand-file-name "../../editors/emacs" (file-name-directory load-file-name)))

(defconst cudap-test-program (expand-file-name (or (getenv "CUDAP") (error "Set CUDAP"))))
(defconst cudap-test-wait-seconds 60)
(defconst cudap-test-line 29)
(defconst cudap-test-kernel-line 12)
(defconst cudap-test-workspace
  (or (getenv "CUDAP_TEST_WORKSPACE") (error "Run this under cudap-with-board")))
(defconst cudap-test-source (expand-file-name "saxpy.cu" cudap-test-workspace))
(defconst cudap-test-secret (getenv "CUDAP_TEST_SECRET"))
(defconst cudap-test-login (getenv "CUDAP_TEST_LOGIN"))

(setq auth-sources nil
      message-log-max t
      inhibit-message t)

;;;; The user

(defvar cudap-test-replies nil
  "What the user is yet to type: a list of (REGEXP . KEYS), one for each question.")

(defvar cudap-test-failure nil
  "What went wrong in a hook, where an error would not reach the test.")

(defun cudap-test-type-reply ()
  "Type the next of `cudap-test-replies' into the minibuffer."
  (pcase-let ((`(,regexp . ,keys) (pop cudap-test-replies)))
    (cond ((not (and regexp (string-match-p regexp (minibuffer-prompt))))
           (setq cudap-test-failure (format "Unexpected question: %s" (minibuffer-prompt))))
          ((or (backtrace-frame 0 'dap--on-event) (backtrace-frame 0 'dape-handle-event))
           (setq cudap-test-failure "Asked from inside the process filter")))
    (setq unread-command-events (string-to-list (if cudap-test-failure "\C-g" keys)))))

(add-hook 'minibuffer-setup-hook #'cudap-test-type-reply)

(defmacro cudap-test-wait (condition)
  "Serve processes and timers until CONDITION is true."
  `(let ((deadline (+ (float-time) cudap-test-wait-seconds)))
     (while (not ,condition)
       (when (or cudap-test-failure (> (float-time) deadline))
         (error "%s" (or cudap-test-failure (format "Timed out waiting for %S" ',condition))))
       ;; In batch mode, only a keyboard macro keeps the minibuffer from reading stdin.
       (let ((executing-kbd-macro t))
         (accept-process-output nil 0.02)))))

(defun cudap-test-text (buffer)
  "Return the text of BUFFER, or nothing if there is no such buffer."
  (if (get-buffer buffer) (with-current-buffer buffer (buffer-string)) ""))

;;;; The tests

(defmacro cudap-test (name &rest body)
  "Run BODY as the test NAME, and exit if it fails."
  (declare (indent 1))
  `(condition-case failure
       (progn ,@body (princ (format "ok: %s\n" ,name)))
     (t (princ (format "FAILED: %s\n%S\n%s\n%s\n" ,name failure
                       (concat (cudap-test-text "*Warnings*") (cudap-test-text "*dape-repl*"))
                       (string-limit (cudap-test-text "*Messages*") 3000 t)))
        (kill-emacs 1))))

(defun cudap-test-broken-build ()
  "Return the launch attributes of a project that nvcc refuses."
  (let ((folder (expand-file-name "broken" cudap-test-workspace)))
    (make-directory folder t)
    (write-region "__global__ void kernel(int* out) {\n  *out = missing;\n}\n" nil
                  (expand-file-name "main.cu" folder))
    (list :board "board" :sshConfig (getenv "CUDAP_TEST_SSH_CONFIG") :boardProgram "app"
          :build (list :sync "broken" :command "echo Building && nvcc -w -arch=sm_87 -cubin main.cu"))))

(defun cudap-test-check-build-errors ()
  "Check that the error of `cudap-test-broken-build' is shown, and leads to its line."
  (should (get-buffer-window "*cudap build*"))
  (should (string-search "\"missing\" is undefined" (cudap-test-text "*cudap build*")))
  (next-error)
  (with-current-buffer (window-buffer)
    (should (equal buffer-file-name (expand-file-name "broken/main.cu" cudap-test-workspace)))
    (should (= (line-number-at-pos (window-point)) 2))))

(defun cudap-test-check-secret-is-nowhere ()
  "Check that no buffer or history has the board's secret."
  (dolist (text (append (mapcar #'cudap-test-text (buffer-list)) minibuffer-history kill-ring))
    ;; A log would have it with its quotes escaped.
    (should-not (string-search (car (split-string cudap-test-secret "[\"\\]")) text))))

;;; emacs-support.el ends here
