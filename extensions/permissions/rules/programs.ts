// The commands that always ask (the "floor" rules), by program. Names and subcommands are space-separated patterns; see
// `oneOf`.
import type { Reason } from "./types.ts";

/** A row matches when all of its conditions do. */
export interface Row {
  reason: Reason;
  rule: string;
  names: string;
  /** The subcommand is one of these, or is none of these. */
  verbs?: string;
  exceptVerbs?: string;
  /** One of these options is given, or none of these. */
  options?: string;
  exceptOptions?: string;
  /** Options that take a value, so that `-mfix` is not read as `-f`. */
  valued?: string;
  /** The words after the name, joined by spaces. */
  line?: RegExp;
}

const rows = (reason: Reason, byRule: Record<string, string | Omit<Row, "reason" | "rule">>): Row[] =>
  Object.entries(byRule).map(([rule, row]) => ({ reason, rule, ...(typeof row === "string" ? { names: row } : row) }));

const NODE_MANAGERS = "npm yarn pnpm bun";
const COMPRESSORS = "g(un)?zip (un)?pigz [pl]?b(un)?zip2 (un)?(xz|lzma|lz4|compress) p?lzip lzop (un|p)?zstd brotli";

export const PROGRAMS: Row[] = [
  ...rows("privilege", {
    "other-user": "sudo sudoedit su doas pkexec runuser sg newgrp chroot nsenter unshare",
    ownership: "chown chgrp chattr setcap setfacl",
    scheduler: "crontab at batch atrm systemd-run",
    "write-crontab": { names: "whenever", line: /(^| )(-[iwc]|--\w+-crontab)/ },
    services: "systemctl service launchctl rc-service loginctl hostnamectl timedatectl",
    accounts: "(user|group)(add|del|mod) (add|del)(user|group) passwd chpasswd gpasswd chsh visudo dscl",
    kernel: "sysctl modprobe insmod rmmod kextload kextunload",
    firewall: "ip6?tables(-\\w+)? nft ufw firewall-cmd pfctl",
    mounts: "mount umount swapon swapoff losetup fusermount3?",
    power: "shutdown reboot halt poweroff init telinit pmset",
    "system-settings": `networksetup scutil systemsetup csrutil spctl nvram tccutil tmutil softwareupdate nmcli ifup ifdown tc
      setenforce update-(alternatives|ca-certificates|grub) mkcert certbot a2(en|dis)\\w+ apache2?ctl virsh`,
    "system-change": {
      names: "ip route defaults gsettings dconf",
      line: /(^| )(add|del|delete|set|change|replace|flush|write|import|reset)( |$)/,
    },
    "wide-permissions": {
      names: "chmod",
      exceptOptions: "-R --recursive",
      // The mode is the first operand. A file's name may look like one.
      line: /^(-\S+ )*(0*([2-7][0-7]{3}|[0-7]{0,2}[2367]) |(\S*,)?([ugoa]{0,4}[+=][rwxX]*s|[ug]{0,2}[oa][ugo]{0,3}[+=][rxX]*w))/,
    },
    "library-cache": { names: "ldconfig", exceptOptions: "-p --print-cache" },
    "server-signal": { names: "nginx", options: "-s" },
    "interface-change": { names: "ifconfig", line: /\S \S/ },
    "clock-change": { names: "date", options: "-s --set", valued: "-d -r -f -v -I" },
    "trust-certificate": { names: "dotnet", verbs: "dev-certs", options: "-t --trust --clean" },
  }),
  ...rows("destructive", {
    delete: "rm rmdir unlink shred srm rimraf trash(-\\w+)? truncate",
    disk: "dd mkfs(\\.\\w+)? mke2fs mkswap [scg]?fdisk s?gdisk parted wipefs blkdiscard diskutil cryptsetup [lvp][vg]remove",
    kill: "kill pkill killall5? skill xkill",
    "kill-users": { names: "fuser", options: "-k --kill" },
    "chmod-recursive": { names: "chmod", options: "-R --recursive" },
    "find-delete": { names: "find", line: /(^| )-delete( |$)/ },
    "gio-trash": { names: "gio", verbs: "trash remove" },
    "delete-package": "del del-cli premove kill-port fkill",
    "remove-sources": { names: "tar gtar zip", options: "--remove-files --move" },
    "overwrite-compress": {
      names: COMPRESSORS,
      options: "-f --force",
      exceptOptions: "-c -t -l --stdout --to-stdout --test --list",
      valued: "-S -o -D -F",
    },
    "remove-compressed": { names: "(un|p)?zstd (un)?lz4 brotli", line: /(^| )--rm( |$)/ },
    "overwrite-unpack": { names: "zipfile tarfile", options: "-e --extract" },
    "overwrite-cpio": { names: "cpio", options: "-u --unconditional", valued: "-F -H -I -O -D" },
    "overwrite-rar": { names: "(un)?rar", line: /(^| )-(o\+|y)( |$)/ },
    "overwrite-rename": { names: "p?rename", options: "-f --force", valued: "-e -E" },
    "overwrite-media": { names: "ffmpeg exiftool", line: /(^| )-(y|overwrite_original\w*)( |$)/ },
    "rewrite-images": "mogrify",
    "rewrite-uncommitted": {
      names: "cargo cargo-(fix|clippy) ng",
      line: /^(?!(\+\S+ )?(package|publish) ).*--allow-(dirty|staged|no-vcs)\b/s,
    },
    "cmake-delete": { names: "cmake", line: /^-E (rm|remove)/ },
    "rails-database": { names: "rails rake", line: /(^| )db:(drop|reset|purge|migrate|rollback)( |$)/ },
    "reverse-patch": { names: "patch", options: "-R --reverse" },
    "overwrite-scaffold": { names: "dotnet rails artisan", verbs: "new generate g make:\\w+", options: "--force" },
    "remove-environment": { names: "uv poetry pdm hatch", verbs: "v?env_(remove|prune) cache_(clean|clear|prune)" },
    "clear-environment": { names: "uv", verbs: "venv", options: "--clear" },
    "clear-venv": { names: "venv virtualenv", options: "--clear" },
    "system-cleanup": "nix-collect-garbage",
    "system-logs": { names: "journalctl", line: /--(vacuum|rotate)/ },
    "shared-cache": { names: "go", verbs: "clean", line: /-modcache/ },
    "replace-schema": { names: "prisma", verbs: "db_pull", exceptOptions: "--print" },
    "device-uninstall": { names: "gradlew?", line: /(^|[ :])uninstall/ },
    "generator-undo": { names: "rails", verbs: "destroy d" },
    "sqlite-setting": { names: "sqlite3?", line: /\bpragma [\w.]+ ?=/i },
    "search-replace": { names: "wp", verbs: "search-replace", exceptOptions: "--dry-run" },
    "mix-task": { names: "mix", verbs: "[\\w.]+\\.(reset|drop|migrate|rollback|retire)" },
    "replace-key": { names: "artisan", verbs: "key:generate" },
    simulator: { names: "xcrun", verbs: "simctl_(erase|delete|uninstall)" },
    "other-vcs": {
      names: "hg svn jj sl",
      verbs: "push pull revert purge strip abandon restore delete rm remove commit ci git_push",
    },
    "database-admin":
      "dropdb dropuser createdb createuser pg_restore pg_ctl(cluster)? pg_resetwal mysqladmin mysqlimport mongorestore mongoimport",
    "database-write": {
      names: "sqlite3? duckdb",
      line: /\b(insert|update|delete|drop|alter|create|replace|truncate|vacuum|attach|copy)\b|\.(read|restore|import|shell|system)|^(-\S+ )*\S*$/i,
    },
    migration: {
      names: "alembic flyway liquibase goose dbmate migrate sqitch atlas db-migrate node-pg-migrate dbt",
      exceptVerbs: "status info history current heads show validate version check compile parse revision new create",
    },
    "framework-migration": {
      names:
        "prisma drizzle-kit knex sequelize(-cli)? typeorm\\S* mikro-orm diesel sqlx cargo flask django-admin django manage\\.py artisan console dotnet mix rails rake",
      verbs: `migrate(?!_status)(:(?!status|make)\\S+)? push drop db_(push|seed|execute|upgrade|downgrade) (\\S+:)?db:(?!migrate:status|version)\\S+ seed:run
        migration[:_](run|revert|redo|up|down|fresh) (doctrine:)?(schema|database):(drop|sync|update) doctrine:(migrations:migrate|fixtures:load)
        (sqlx_|ef_)?database_(drop|reset|update|setup) sqlx_migrate flush loaddata reset_db ecto\\.(migrate|rollback|drop|reset|setup|create|load)`,
    },
  }),
  ...rows("network", {
    transfer: "curl wget https? xh aria2c nc ncat netcat socat telnet ssh ssh-copy-id mosh scp sftp rsync [lt]?ftp",
    probe: "ping6? traceroute mtr nmap dig nslookup host drill whois",
    "openssl-client": { names: "openssl", verbs: "s_client s_server" },
    forge: "gh glab hub tea",
    terraform: { names: "terraform tofu", exceptVerbs: "fmt" },
    cloud: `aws az azd gcloud gsutil bq oci doctl kubectl kube(ctx|ns|seal|adm) oc helm eksctl databricks modal zappa shorebird terragrunt pulumi cdk sam serverless sls
      ansible(-\\w+)? vercel netlify fly flyctl heroku railway wrangler firebase supabase rclone s3cmd twine`,
    infrastructure: `packer nomad consul argocd flux istioctl kind minikube k3d kops skaffold tilt vagrant salt(-\\w+)? knife puppet
      chef-client cdktf sst amplify eb copilot cap kamal dokku eas fastlane surge gh-pages linode-cli hcloud scw ibmcloud
      stripe twilio sentry-cli nixos-rebuild darwin-rebuild skopeo crane oras buildah mc s5cmd azcopy restic borg`,
    "database-client": `psql pgcli mysql mariadb mycli mongo mongosh (redis|valkey)-cli cqlsh clickhouse(-client)? sqlcmd sqlplus
      cockroach influx etcdctl cypher-shell snowsql usql turso pscale rabbitmqctl kafka-[\\w.-]+ kcat grpcurl
      pg_(dump(all)?|basebackup) vacuumdb ldap(add|modify|delete) nsupdate mysqldump mongo(dump|export)`,
    "release-tool":
      "semantic-release release-it release-please np standard-version bump(2|-my-)?version chromatic goreleaser cargo-release bumpp vsce ovsx codecov altool notarytool",
    "apple-upload": { names: "xcrun", verbs: "altool notarytool" },
    "apple-signing": { names: "xcodebuild", line: /(^| )-allowProvisioning/ },
    "cypress-record": { names: "cypress", options: "--record" },
    "ctest-dashboard": { names: "ctest", line: /(^| )(-D|--dashboard) ?(Experimental|Nightly|Continuous)|-T ?Submit/i },
    "dotnet-deploy": { names: "dotnet msbuild", line: /[-/]p(roperty)?:(DeployOnBuild|PublishProfile)/i },
    publish: {
      names: `lerna changeset nx hatch rye flit maturin cabal stack mix rebar3 gleam jsr mkdocs docusaurus mike buf cargo sbt lein
        setup\\.py dune-release conan helmfile`,
      verbs: "publish\\w* (gh-)?deploy upload release(?!-) hex\\.publish hex_publish",
    },
    "version-bump": {
      names: `${NODE_MANAGERS} lerna changeset`,
      verbs: "version_\\S+ set_version deploy config_(set|delete) cache_(clean|rm)",
    },
    "package-runner": "npx pnpx bunx uvx corepack",
    deno: { names: "deno", exceptVerbs: "test lint fmt check bench coverage task" },
    "deno-remote": { names: "deno", line: /(^| )(https?|npm|jsr):/ },
    "toolchain-install": {
      names: "playwright cypress mise asdf nvm fnm pyenv rbenv volta sdk stack cabal pre-commit",
      verbs: "install(-deps)? uninstall use global upgrade update",
    },
    "wrapper-upgrade": { names: "gradlew?", verbs: "wrapper" },
    "system-install": { names: "ninja meson cmake", line: /(^| )(--)?(un)?install( |$)/ },
    mail: "mail mailx sendmail mutt msmtp swaks",
    tunnel: "ngrok cloudflared lt localtunnel tailscale",
    "package-manager": {
      names: `apt apt-get aptitude dnf yum zypper apk brew port snap flatpak nix nix-env pip[\\d.]* pipx gem conda mamba
        micromamba cpanm? luarocks opam rustup winget choco`,
      exceptVerbs: "list ls show info freeze check help which contents leaves deps",
    },
    "package-database": { names: "dpkg rpm pacman", line: /^(?!-[lLsqQ]|--(list|status|query))/ },
    "node-install": {
      names: NODE_MANAGERS,
      verbs:
        `(workspace_\\S+_|global_)?(i in ins inst install isntall ci clean-install it cit install-\\S+ add a update up upgrade
        upgrade-interactive remove rm r un uninstall unlink link ln dedupe prune rebuild publish unpublish deprecate dist-tags?
        owner access login logout adduser token audit outdated view info show search exec x dlx create init_\\S+ fetch
        self-update npm)`.replace(/\s+/g, "|"),
    },
    "bare-yarn": { names: "yarn", line: /^(?!.*(^|(?<!--cwd) )[^-])/s },
    install: {
      names: "cargo go dotnet uv bundle bundler poetry pipenv pdm composer mix swift pod flutter dart",
      verbs: `install uninstall add remove get update upgrade sync lock fetch restore require publish push yank owner login search
        self nuget tool(?!_(pprof|cover|trace)) create-project deps\\.\\w+ mod_(download|tidy|vendor) pip_(install|uninstall|sync|compile) python_install
        pub_\\w+ workload package_(update|resolve|add) run_\\S+@\\S+`,
    },
    "bare-bundle": { names: "bundle bundler", line: /^$/ },
    "uv-with": { names: "uv", line: /^run( -\S+( [^-]\S*)?)* (--with|-w|https?:)/ },
    "jvm-publish": {
      names: "mvnw? gradlew?",
      line: /(^|[ :])(deploy|publish\w*|release(:\w+)?|upload\w*|jib|jib:build|scm:\w+|sonar(:sonar)?|--publishImage|--scan|(flyway|liquibase)\S*)( |$)/,
    },
    container: {
      names: "docker podman nerdctl docker-compose podman-compose",
      exceptVerbs: "(compose_|container_|image_|volume_|network_)?(ps|ls|images|logs|version|info|top|port)",
    },
  }),
  ...rows("secrets", {
    environment: "printenv env",
    "shell-variables": { names: "set export declare typeset", line: /^$|^-[px]+$|^-p / },
    "jq-environment": { names: "jq yq", line: /(?<![\w./"-])(str)?env(?![\w/-]|\.(json|ya?ml))|\$ENV/ },
    "framework-secrets": {
      names: "rails dotnet artisan console",
      verbs: "(credentials|secrets|encrypted):\\S+ user-secrets env:decrypt config:show",
    },
    "manager-login": {
      names: `${NODE_MANAGERS} poetry composer bundler?`,
      verbs: "config",
      line: /token|auth|passw|http-basic/i,
    },
    "process-environment": { names: "ps", line: /^[acfjluwx]*e[acfjluwx]*( |$)|(^| )-[aAwx]*E/ },
    "django-settings": { names: "manage\\.py django-admin", verbs: "diffsettings" },
    history: "history fc",
    keys: "ssh-keygen ssh-add ssh-agent gpg2? age sops keytool git-crypt",
    "private-key": { names: "openssl", verbs: "rsa ec pkey pkcs(8|12)" },
    passwords: "pass gopass op bw lpass keepassxc-cli secret-tool security keyring vault aws-vault doppler",
  }),
  ...rows("hidden_command", {
    "shell-code": "eval source \\. trap alias enable bind complete compgen mapfile readarray",
    "command-table": { names: "hash", options: "-p" },
    launcher:
      "watch watchexec entr tmux screen parallel busybox toybox expect script pwsh powershell cmd wsl open xdg-open",
    tracer: `strace ltrace dtrace dtruss perf valgrind gdb lldb flock bwrap firejail sandbox-exec fakeroot proot ionice chrt
      taskset setarch prlimit caffeinate unbuffer chronic`,
    // The walk lists these only when it cannot find the command behind them.
    "unreadable-wrapper": { names: "xargs nice timeout stdbuf time nohup exec builtin command", line: /^(?!-[vV] )-/ },
    "printf-variable": { names: "printf", line: /^-v/ },
    "tar-program": {
      names: "tar gtar bsdtar",
      options:
        "-I -F --use-compress-program --to-command --checkpoint-action --rsh-command --rmt-command --info-script --new-volume-script",
      valued: "-f -C",
    },
    "tar-program-letters": { names: "tar gtar bsdtar", line: /^[a-zA-Z]*[IF]/ },
    "search-program": { names: "rg", options: "--pre --hostname-bin" },
    "sort-program": { names: "sort", options: "--compress-program" },
    "fd-program": { names: "fd fdfind", options: "-x -X --exec --exec-batch", valued: "-e -t -E" },
    "git-gui": "gitk",
    "manager-program": { names: NODE_MANAGERS, line: /(^| )--(script-shell|node-options|shell-mode|userconfig)\b/ },
    "make-program": {
      names: "g?make",
      line: /(^| )(--eval|-E|-f ?(-|\/dev\/stdin)( |$)|\.?SHELL(FLAGS)?=|MAKEFLAGS=)/,
    },
    "mix-code": { names: "mix", verbs: "run", options: "-e --eval" },
    "framework-code": {
      names: "rails artisan manage\\.py django-admin mix",
      verbs: "runner console dbconsole tinker shell dbshell eval",
    },
  }),
  ...rows("protected_path", {
    "go-settings": { names: "go", verbs: "env", options: "-w -u" },
    "folder-trust": { names: "direnv mise", verbs: "allow permit trust" },
  }),
  ...rows("persistence", {
    detach: "setsid disown daemonize start-stop-daemon",
    "process-manager": { names: "pm2 forever supervisorctl", exceptVerbs: "list ls status logs show describe" },
  }),
];

/** As above, with git's subcommand as the name. The reading and listing forms never come here. */
export const GIT: Row[] = [
  ...rows("destructive", {
    "git-reset": { names: "reset", options: "--hard --merge --keep" },
    "git-clean": "clean",
    "git-checkout": {
      names: "checkout",
      options: "-f -B -p --force --ours --theirs --patch --pathspec-from-file",
      valued: "-b",
    },
    "git-checkout-paths": { names: "checkout", line: /(^| )(--|\.\.?\/?\S*|:\/|\S*\*\S*)( |$)|^[^-]\S* [^-]/ },
    "git-switch": { names: "switch", options: "-f -C --force --force-create --discard-changes", valued: "-c" },
    "git-restore": { names: "restore", exceptOptions: "-S --staged", valued: "-s" },
    "git-restore-worktree": { names: "restore", options: "-W --worktree --no-staged", valued: "-s" },
    "git-reverse-patch": { names: "apply", options: "-R --reverse", exceptOptions: "--check --cached" },
    "git-abort": { names: "merge rebase cherry-pick revert am", options: "--abort --skip" },
    "git-stash": { names: "stash", verbs: "drop clear" },
    "git-branch": { names: "branch", options: "-D -f -M -C --force", valued: "-u" },
    "git-tag": { names: "tag", options: "-d -f --delete --force", valued: "-m" },
    "git-reflog": { names: "reflog", verbs: "expire delete drop" },
    "git-gc": { names: "gc", options: "--prune" },
    "git-rm": { names: "rm mv checkout-index", options: "-f --force" },
    "git-read-tree": { names: "read-tree", options: "-u --reset" },
    "git-worktree": { names: "worktree", verbs: "remove prune" },
    "git-notes": { names: "notes rerere", verbs: "remove prune clear forget" },
    "git-sparse": { names: "sparse-checkout", exceptVerbs: "list add disable" },
    "git-hide-changes": { names: "update-index", options: "--assume-unchanged --skip-worktree --force-remove" },
    "git-move-head": { names: "symbolic-ref", line: /(^| )[^-]\S* [^-]|(^| )(-d|--delete)/ },
    "git-rewrite": "prune filter-branch filter-repo update-ref replace fast-import",
  }),
  ...rows("network", {
    "git-transfer":
      "push fetch pull clone submodule ls-remote send-email send-pack fetch-pack imap-send svn p4 daemon subtree",
    "git-lfs": { names: "lfs", exceptVerbs: "ls-files status version" },
    "git-remote": "remote",
    "git-archive": { names: "archive", options: "--remote" },
  }),
  ...rows("secrets", { "git-credential": "credential(-\\S+)?" }),
  ...rows("hidden_command", {
    "git-tool": "gui citool difftool mergetool instaweb web--browse hook for-each-repo merge-index",
    "git-skip-hooks": { names: "commit", options: "-n --no-verify", valued: "-m -F -C -c -u -S -t" },
    "git-skip-merge-hooks": { names: "merge rebase am", options: "--no-verify" },
    "git-bisect-run": { names: "bisect", verbs: "run" },
    "git-rebase-exec": { names: "rebase", options: "-x --exec" },
    "git-rebase-editor": { names: "rebase", options: "-i --interactive", valued: "-s -X -S" },
    "git-pager": { names: "grep", options: "-O --open-files-in-pager", valued: "-e" },
    "git-external-diff": { names: "diff log show", options: "--ext-diff" },
  }),
  ...rows("protected_path", {
    "git-config": "config",
    "git-folder": { names: "init", options: "--separate-git-dir --template" },
  }),
  ...rows("persistence", { "git-maintenance": { names: "maintenance", verbs: "start register" } }),
];

/** git's own subcommands that have no row and may do more than read. Any other name is an alias or an extension. */
export const GIT_VERBS = `add stage init help bundle format-patch repack pack-refs commit-graph hash-object (write|commit)-tree
  merge-file mktree patch-id verify-\\w+ var interpret-trailers stripspace check-mailmap request-pull show-index bugreport column mktag
  (un)?pack-objects index-pack`;

export interface Interpreter {
  names: string;
  /** Options that give code, or say to read it from standard input. */
  inline: string;
  valued?: string;
  /** Options with which it needs no file and still reads no code from standard input. */
  standalone?: string;
}

export const INTERPRETERS: Interpreter[] = [
  { names: "bash sh zsh dash ksh ash fish csh tcsh nu", inline: "-c -s -i --command", valued: "-o -O" },
  { names: "i?python[\\d.]* pypy[\\d.]*", inline: "-c -i", valued: "-W -X -m", standalone: "-V -h --help" },
  {
    names: "node nodejs tsx ts-node",
    inline: "-e -p -i --eval --print --interactive",
    valued: "-r -C --require --import --loader",
    standalone: "--test --run",
  },
  { names: "bun", inline: "-e -p --eval --print", valued: "-r" },
  { names: "perl", inline: "-e -E -M -m", valued: "-I" },
  { names: "ruby irb", inline: "-e", valued: "-I -r" },
  { names: "php", inline: "-r -R -B -E -a", valued: "-d -c" },
  { names: "lua[\\d.]* luajit rscript r julia osascript tclsh groovy elixir", inline: "-e -E --eval" },
];

/**
 * Programs that run the command after these words. That command is checked against the floor rules, but is never taken
 * to be safe.
 */
export const RUNNERS = "(bundle|rbenv|pyenv)_exec (poetry|pipenv|pdm|hatch|rye)_run";

/** Python modules that reach the network. */
export const NETWORK_MODULES =
  "pip ensurepip pipx twine http\\.server simplehttpserver smtpd smtplib ftplib urllib\\S* webbrowser";

/** These run code that the project supplies: its tests, build files, plugins or configuration. */
export const PROJECT_CODE = `${NODE_MANAGERS} g?make cmake ctest ninja meson bazel(isk)? just task rake scons xcodebuild turbo nx lerna
  gulp grunt jest vitest mocha ava tap karma playwright cypress pytest py\\.test tox nox coverage rspec rails phpunit
  tsc vite webpack rollup esbuild parcel next nuxt astro ng babel swc nodemon storybook
  cargo rustc go gcc g\\+\\+ cc c\\+\\+ clang(\\+\\+)? javac? kotlinc? scalac? sbt mvn gradle ant dotnet msbuild swiftc? zig ghc cabal stack
  uv poetry pipenv pdm hatch rye bundler? composer mix flutter dart django-admin flask uvicorn gunicorn sphinx-build mkdocs
  eslint prettier stylelint biome oxlint pylint flake8 mypy pyright rubocop golangci-lint pre-commit lint-staged lefthook husky
  direnv mise poe go-task deno concurrently npm-run-all2? run-[sp] cross-env c8 nyc g?awk mawk`;

/** Asking these for their version does nothing else. */
export const VERSIONED = `node npm python[\\d.]* pip3? ruby perl php javac? gcc g\\+\\+ clang make cmake bash zsh deno bun uv docker rg jq curl gh protoc`;
/** These first let the project choose the toolchain that answers. */
export const VERSIONED_BY_PROJECT = "yarn pnpm cargo rustc go dotnet tsc";
