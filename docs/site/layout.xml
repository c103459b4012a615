<?xml version="1.0" encoding="UTF-8"?>
<doxygenlayout version="1.0">
  <navindex>
    <tab type="mainpage" visible="yes" title=""/>
    <tab type="modules" visible="yes" title="API: the contracts" intro="The function that each lesson asks for."/>
    <tab type="filelist" visible="yes" title="API: the check library" intro="What a lesson's check.cpp is written with. Start at check.hpp."/>
  </navindex>
</doxygenlayout>
