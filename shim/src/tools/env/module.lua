local function value_of(name)
    local value = os.getenv(name)
    return value ~= "" and value or nil
end

local function version_in(root)
    local file = io.open(root .. "/share/hip/version")
    if not file then return nil end
    local text = file:read("*a")
    file:close()
    return text
end

-- A root may be named through a link, such as /opt/rocm.
local function is_own(dir)
    local version = version_in(dir)
    for own in pairs(own_dirs) do
        if version and version == version_in(own) then return true end
    end
    return own_dirs[(dir:gsub("/%.?$", ""))]
end

local function require_own(name, dir)
    if dir and not is_own(dir) then
        LmodError(name .. " names another ROCm install: " .. dir
            .. "\nUnload the module that has set it, or unset it.")
    end
end

-- Each of these would beat ROCM_PATH for some program, which would then mix two releases.
local has_rocm_module = isloaded("hip") or isloaded("rocm")
if mode() == "load" then
    for name in rivals:gmatch("%S+") do require_own(name, value_of(name)) end
    for _, name in ipairs({"HIPCC_COMPILE_FLAGS_APPEND", "HIPCC_LINK_FLAGS_APPEND"}) do
        for dir in (value_of(name) or ""):gmatch("%-%-rocm%-path=(%S+)") do require_own(name, dir) end
    end
    if has_rocm_module then require_own("ROCM_PATH", value_of("ROCM_PATH")) end
end

-- Sets a variable. An unload brings the earlier value back, unless another module has changed it since.
local function pin(name, value)
    local copy = "HIPSHIM_SAVED_" .. name
    local current, saved = value_of(name), value_of(copy)
    if mode() == "unload" then
        -- Here setenv unsets, and pushenv restores.
        if not saved then
            if current == value then setenv(name, value) end
        elseif saved ~= value and (current == value or current == saved) then
            pushenv(name, value)
        end
        setenv(copy, "")
    elseif mode() ~= "load" or not current then
        setenv(name, value)
    elseif name ~= "ROCM_PATH" or not has_rocm_module then
        setenv(copy, current)
        if current == value then return end
        -- An older Lmod would restore the value from before the shell's first pushenv.
        if convertToCanonical(LmodVersion()) < convertToCanonical("8.7.60") then pushenv(name, current) end
        pushenv(name, value)
    end
end
