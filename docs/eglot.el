;;; tfls for Emacs 29 or newer. Paste this into init.el.  -*- lexical-binding: t -*-

;; Emacs has no mode of its own for Terraform. If you have the terraform-mode package, it is used.
(unless (fboundp 'terraform-mode)
  (define-derived-mode terraform-mode prog-mode "Terraform"
    (setq-local comment-start "# " indent-tabs-mode nil tab-width 2)))
(add-to-list 'auto-mode-alist '("\\.\\(tf\\|tofu\\|tfvars\\|tftest\\.hcl\\|tfquery\\.hcl\\)\\'" . terraform-mode))
(add-to-list 'auto-mode-alist '("/\\(terragrunt\\|terragrunt\\.stack\\|root\\)\\.hcl\\'" . terraform-mode))

(with-eval-after-load 'eglot
  (add-to-list 'eglot-server-programs '(terraform-mode "tfls" "serve")))
(add-hook 'terraform-mode-hook #'eglot-ensure)
