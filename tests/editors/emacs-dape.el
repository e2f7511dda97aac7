;;; emacs-dape.el --- Debug the example in a real Emacs with dape  -*- lexical-binding: t -*-

;;; Commentary:

;; cudap-with-board --passphrase --gpu -- emacs --batch -L DAPE -l tests/editors/emacs-dape.el
;;
;; The configuration is typed into the real minibuffer.  The tests build on one another.

;;; Code:

(load (expand-file-name "emacs-support" (file-name-directory load-file-name)) nil t)
(require 'dape-cudap)

;; This turns on dape's log, in which the secret must not be.
(setq dape-debug t)

(defconst cudap-test-examples
  (expand-file-name "../../docs/examples" (file-name-directory load-file-name)))

(defun cudap-test-start (&rest attributes)
  "Run `dape' on the configuration cudap with ATTRIBUTES, and unlock the key."
  (setq cudap-test-replies
        `(("Run adapter"
           ;; What dape suggests depends on the machine, and C-k fails on an empty line.
           . ,(concat "x\C-a\C-k"
                      (string-replace
                       " " "\C-q "
                       (mapconcat #'prin1-to-string
                                  `(cudap command ,cudap-test-program ,@attributes) " "))
                      "\r"))
          ("\\`passphrase" . ,(concat cudap-test-secret "\r"))))
  (let ((executing-kbd-macro t))
    (call-interactively #'dape)))

(defun cudap-test-wait-for-line (line)
  "Wait until the session has stopped on LINE, and check that dape marks it."
  (cudap-test-wait
   (when-let* ((connection (dape--live-connection 'stopped t)))
     (and (eql line (plist-get (dape--current-stack-frame connection) :line))
          (marker-buffer dape--overlay-arrow-position))))
  (with-current-buffer (marker-buffer dape--overlay-arrow-position)
    (should (equal buffer-file-name cudap-test-source))
    (should (= (line-number-at-pos dape--overlay-arrow-position) line))))

(defun cudap-test-wait-for-local (name value)
  "Wait until dape's window of variables shows that NAME has VALUE."
  (cudap-test-wait
   (string-match-p (format "%s +%s\\( \\|$\\)" name (regexp-quote value))
                   (cudap-test-text (dape--info-get-buffer-create 'dape-info-scope-mode 0)))))

(defun cudap-test-wait-for-end ()
  "Wait until cudap is gone."
  (cudap-test-wait (not (or cudap-test-replies (dape--live-connection 'parent t)))))

(find-file cudap-test-source)
(forward-line (1- cudap-test-kernel-line))
(dape-breakpoint-toggle)

(cudap-test "a launch that takes longer than dape allows stops in a live kernel"
  (cudap-test-start :board "board" :sshConfig (getenv "CUDAP_TEST_SSH_CONFIG")
                    :program "build/saxpy"
                    :sourceMap (list (intern (concat ":" cudap-test-examples)) cudap-test-workspace)
                    :build (list :command (format "sleep %d" (1+ dape-request-timeout))))
  (cudap-test-wait-for-line cudap-test-kernel-line)
  (should-not (string-search "timed out" (cudap-test-text "*dape-repl*"))))

(cudap-test "the kernel steps, and a cuda command changes its focus"
  (dape-next (dape--live-connection 'stopped))
  (cudap-test-wait-for-line (1+ cudap-test-kernel-line))
  (cudap-test-wait-for-local "scaled" "0")
  (dape-evaluate-expression (dape--live-connection 'stopped) "cuda thread 5")
  (cudap-test-wait-for-local "scaled" "12.5"))

(cudap-test "the secret is in no buffer or history"
  (let ((log (jsonrpc-events-buffer (dape--live-connection 'parent))))
    (should (string-search "cudap/prompt" (cudap-test-text log))))
  (cudap-test-check-secret-is-nowhere))

(cudap-test "dape-kill ends cudap"
  (dape-kill (dape--live-connection 'parent))
  (cudap-test-wait-for-end))

(cudap-test "next-error visits an error of the build on the board"
  (apply #'cudap-test-start (cudap-test-broken-build))
  (cudap-test-wait-for-end)
  (cudap-test-check-build-errors))

(cudap-test "two children stop in sessions of their own, and dape-kill ends all"
  (find-file (expand-file-name "children.cpp" cudap-test-workspace))
  (search-forward "@first")
  (dape-breakpoint-toggle)
  (let ((line (line-number-at-pos))
        (application (json-parse-string (getenv "CUDAP_TEST_APPLICATION") :object-type 'plist)))
    (apply #'cudap-test-start application)
    (cudap-test-wait
     (when-let* ((parent (dape--live-connection 'parent t)))
       (equal (mapcar (lambda (child) (plist-get (dape--current-stack-frame child) :line))
                      (dape--children parent))
              (list line line)))))
  (dape-kill (dape--live-connection 'parent))
  (cudap-test-wait-for-end))

;;; emacs-dape.el ends here
