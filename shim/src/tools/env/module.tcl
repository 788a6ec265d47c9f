#%Module1.0
# TITLE
proc has {command} {llength [info commands $command]}
proc value_of {name} {if {[info exists ::env($name)]} {return $::env($name)}}
proc is_mode {mode} {expr {[has module-info] && [module-info mode $mode]}}
if {[has family]} {family hipshim} elseif {[has conflict]} {conflict hipshim}

# An unload brings the earlier value back, unless another module has set or unset the variable since.
proc pin {name value} {
    set current [value_of $name]
    set is_ours [expr {![is_mode remove] || $current eq $value}]
    if {[info exists ::ModuleTool] ? $::ModuleTool eq "Lmod" : [has add-property]} {
        pin_by_stack $name $value $current $is_ours
    } else {
        pin_by_copy $name $value $current $is_ours
    }
}

# Left alone, Lmod loses the earlier value in a swap, or keeps it for the next load too.
proc pin_by_stack {name value current is_ours} {
    set stack __LMOD_STACK_$name
    set depth [llength [split [value_of $stack] :]]
    if {[is_mode load] && $depth < 2} {
        unsetenv $stack
        if {$current ne ""} {pushenv $name $current}
    }
    if {$is_ours} {pushenv $name $value}
    # On an unload, setenv unsets.
    if {[is_mode remove] && (!$is_ours || $depth < 3)} {setenv $stack ""}
}

# The pushenv of Environment Modules loses a value in a swap too, and cuts one at a colon.
proc pin_by_copy {name value current is_ours} {
    set copy HIPSHIM_SAVED_$name
    if {![is_mode remove]} {
        if {$current ne "" && !($::replaces_hip && [regexp {^(ROCM|HIP|HSA)_} $name])} {setenv $copy $current}
        setenv $name $value
        return
    }
    # On an unload, unsetenv sets.
    if {$is_ours && [value_of $copy] ne "" && !($::is_purged_after_hip && $name eq "HIP_PLATFORM")} {
        unsetenv $name [value_of $copy]
    } elseif {$is_ours} {
        setenv $name ""
    }
    setenv $copy ""
}

# There, the values of a module that this command has unloaded can still be seen.
set is_purged_after_hip 0
if {[value_of ROCM_PATH] ne [value_of HIPSHIM_PINNED_ROCM_PATH]} {
    catch {set is_purged_after_hip [module-info command purge]}
}
set replaces_hip 0
if {![info exists ::env(HIPSHIM_PINNED_ROCM_PATH)]} {
    catch {set replaces_hip [expr {[module-info command switch] && ![is-loaded hip] && ![is-loaded rocm]}]}
}
