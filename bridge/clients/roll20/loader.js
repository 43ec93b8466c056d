// A content script cannot be a module, but it can import one.
void import(chrome.runtime.getURL("roll20/content.js"));
