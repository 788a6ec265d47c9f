proc has {command} {llength [info commands $command]}
proc value_of {name} {if {[info exists ::env($name)]} {return $::env($name)}}
proc is_mode {mode} {expr {[has module-info] && [module-info mode $mode]}}
set is_lmod [expr {[info exists ::ModuleTool] && $::ModuleTool eq "Lmod"}]

proc version_in {root} {
    # Tcl would run a name that starts with a bar.
    if {![string match /* $root] || [catch {open $root/share/hip/version} file]} return
    set text [read $file]
    close $file
    return $text
}

# A root may be named through a link, such as /opt/rocm.
proc is_own {dir} {
    set version [version_in $dir]
    foreach own $::own_dirs {
        if {$version ne "" && $version eq [version_in $own]} {return 1}
    }
    expr {[lsearch -exact $::own_dirs [regsub {/\.?$} $dir ""]] >= 0}
}

set refusal ""
proc require_own {name dir} {
    if {$dir ne "" && ![is_own $dir]} {
        set ::refusal "$name names another ROCm install: $dir\nUnload the module that has set it, or unset it."
    }
}

set has_rocm_module 0
if {[is_mode load] && !$is_lmod && !([has getenv] && [has set-function])} {
    set refusal "This module needs Environment Modules 4.2 or Lmod 8.6, or a later one."
} elseif {[is_mode load]} {
    conflict hipshim
    # Environment Modules still shows the variables of a module that this command has switched off.
    set replaces_other [expr {!$is_lmod && [module-info command switch] && ![info exists ::env(HIPSHIM_PINNED_ROCM_PATH)]}]
    set has_rocm_module [expr {$replaces_other || [is-loaded hip] || [is-loaded rocm]}]
    # Each of these would beat ROCM_PATH for some program, which would then mix two releases.
    foreach name $rivals {require_own $name [value_of $name]}
    foreach name {HIPCC_COMPILE_FLAGS_APPEND HIPCC_LINK_FLAGS_APPEND} {
        foreach {flag dir} [regexp -all -inline -- {--rocm-path=(\S+)} [value_of $name]] {require_own $name $dir}
    }
    if {$has_rocm_module} {require_own ROCM_PATH [value_of ROCM_PATH]}
    if {$refusal ne "" && $replaces_other} {append refusal " If this command has unloaded that module, just load this one now."}
}
if {$refusal ne ""} {
    if {$is_lmod} {reportError $refusal} else {puts stderr $refusal}
    break
}

# Sets a variable. An unload brings the earlier value back, unless another module has changed it since.
proc pin {name value} {
    set copy HIPSHIM_SAVED_$name
    set current [value_of $name]
    set saved [value_of $copy]
    if {[is_mode remove]} {
        # Here setenv unsets, and both pushenv and unsetenv restore.
        if {$saved eq ""} {
            if {$current eq $value} {setenv $name ""}
        } elseif {$saved ne $value && ($current eq $value || ($::is_lmod && $current eq $saved))} {
            if {$::is_lmod} {pushenv $name $value} else {unsetenv $name $saved}
        }
        setenv $copy ""
    } elseif {![is_mode load] || $current eq ""} {
        setenv $name $value
    } elseif {$name ne "ROCM_PATH" || !$::has_rocm_module} {
        setenv $copy $current
        if {$current ne $value} {replace $name $current $value}
    }
}

proc replace {name current value} {
    if {!$::is_lmod} {return [setenv $name $value]}
    # An older Lmod would restore the value from before the shell's first pushenv.
    if {[versioncmp $::ModuleToolVersion 8.7.60] < 0} {pushenv $name $current}
    pushenv $name $value
}
